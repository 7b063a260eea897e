#include "client/rows/row_filter.hpp"

#include <fmt/format.h>

#include "base/diagnostic.hpp"
#include "client/rows/labels.hpp"
#include "runtime/value/json.hpp"
#include "runtime/value/label.hpp"

namespace mkfan {

row_status row_status_named(std::string_view name) {
  for (const row_status each :
       {row_status::ok, row_status::failed, row_status::waiting, row_status::pending}) {
    if (to_string(each) == name) {
      return each;
    }
  }
  throw input_error{{.code = "bad-parameter",
                     .message = fmt::format("no row has the status '{}'", name),
                     .remedy = "use ok, failed, waiting or pending"}};
}

row_selection::row_selection(row_table& table, row_filter filter)
    : table_{table}, filter_{std::move(filter)} {
  filter_.text = case_folded(filter_.text);
  if (filter_.label && filter_.statuses.empty()) {
    filter_.statuses = {row_status::ok};
  }
}

void row_selection::take_first(row_range& rest, const row_visitor& show) {
  rest.first = std::min(rest.end, visit(rest.first, show).end);
}

void row_selection::take_last(row_range& rest, const row_visitor& show) {
  rest.end = std::max(rest.first, visit(rest.end - 1, show).first);
}

void row_selection::visit_all(const row_visitor& show) {
  for (row_range rest{0, table_.size()}; rest.first < rest.end;) {
    take_first(rest, show);
  }
}

row_range row_selection::visit(std::uint64_t index, const row_visitor& show) {
  if (!filter_.statuses.empty()) {
    if (const std::optional<row_range> passed = table_.without(filter_.statuses, index)) {
      return *passed;
    }
    if (std::ranges::count(filter_.statuses, table_.status(index)) == 0) {
      return {index, index + 1};
    }
  }
  table_.visit(index, [&](const output_row& row) {
    if (has_label(row) && has_text(row)) {
      show(row);
    }
  });
  return {index, index + 1};
}

bool row_selection::has_label(const output_row& row) const {
  bool found = !filter_.label;
  if (filter_.label && row.status == row_status::ok) {
    for_each_label(row.output, [&](const std::string& field, const std::string& label) {
      found = found || (field == filter_.field && label == filter_.label);
    });
  }
  return found;
}

bool row_selection::has_text(const output_row& row) const {
  return filter_.text.empty() || has_text(row.item) || has_text(row.output) || has_text(value{row.error});
}

bool row_selection::has_text(const value& content) const {
  if (const value_map* entries = content.if_map()) {
    return std::ranges::any_of(*entries, [&](const value_map::entry& each) { return has_text(each.second); });
  }
  if (content.is_list()) {
    list_reader items{content, table_.reader().content()};
    for (std::size_t at = 0; at < items.size(); ++at) {
      if (has_text(items.at(at))) {
        return true;
      }
    }
    return false;
  }
  const std::string* text = content.if_string();
  return !content.is_null() &&
         (text != nullptr ? case_folded(*text) : case_folded(to_json(content))).find(filter_.text) !=
             std::string::npos;
}

}  // namespace mkfan
