#include "client/rows/labels.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "runtime/value/label.hpp"

namespace mkfan {
namespace {

constexpr std::size_t label_chars = 200;
constexpr std::size_t most_fields = 32;
constexpr std::size_t most_labels = 1000;

void visit_labels(const value& content, const std::string& path, const label_visitor& see) {
  if (const value_map* entries = content.if_map()) {
    const std::string prefix = path.empty() ? "" : path + ".";
    for (const auto& [key, inner] : *entries) {
      visit_labels(inner, prefix + key, see);
    }
  } else if (content.is_list()) {
    for (const value& each : content.items()) {
      visit_labels(each, path, see);
    }
  } else {
    const std::string whole = label_text(content);
    const std::string_view start = first_code_points(whole, label_chars);
    see(path, start.size() == whole.size() ? whole : std::string{start} + "…");
  }
}

}  // namespace

void for_each_label(const value& output, const label_visitor& see) {
  visit_labels(output, "", see);
}

void label_tally::add(const value& output) {
  ++rows_;
  for_each_label(output, [&](const std::string& name, const std::string& label) {
    auto own = std::ranges::find(fields_, name, &field::name);
    if (own == fields_.end() && fields_.size() < most_fields) {
      own = fields_.insert(own, {name});
    }
    if (own == fields_.end() || own->is_free_text) {
      return;
    }
    count& seen = own->labels[label];
    seen.rows += std::exchange(seen.last_row, rows_) != rows_ ? 1 : 0;
    if (own->labels.size() > most_labels) {
      *own = {name, true};
    }
  });
}

value_map label_tally::document() const {
  value_list fields;
  for (const field& each : fields_) {
    value_list labels;
    for (const auto& [label, seen] : each.labels) {
      labels.emplace_back(value_map{{"label", label}, {"count", seen.rows}});
    }
    const auto count_of = [](const value& label) { return label["count"].integer_or(0); };
    std::ranges::stable_sort(labels, std::greater{}, count_of);
    if (!labels.empty() && count_of(labels.front()) > 1) {
      fields.emplace_back(value_map{{"field", each.name}, {"labels", std::move(labels)}});
    }
  }
  return {{"rows", rows_}, {"fields", std::move(fields)}};
}

}  // namespace mkfan
