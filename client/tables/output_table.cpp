#include "client/tables/output_table.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "client/tables/header.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

using column = output_table::column;

constexpr std::size_t most_spread_keys = 1000;

/// The keys of the items or of the outputs, in the order of their first appearance.
class key_union {
public:
  explicit key_union(std::size_t most_keys) : most_keys_{most_keys} {}

  void observe(const value& content) {
    needs_whole_ = needs_whole_ || (content.if_map() == nullptr && !content.is_null());
    for (const auto& entry : content.entries()) {
      if (keys_.size() <= most_keys_ && !keys_.contains(entry.first)) {
        keys_.set(entry.first, {});
      }
    }
  }

  /// With too many keys, as when a model makes up new ones for each row, the maps stay whole.
  [[nodiscard]] std::vector<column> columns(const std::string& whole_name) const {
    if (keys_.size() > most_keys_) {
      return {{whole_name}};
    }
    std::vector<column> found;
    for (const std::string& key : keys_.keys()) {
      found.push_back({key, key});
    }
    if (needs_whole_) {
      found.push_back({whole_name});
    }
    return found;
  }

private:
  std::size_t most_keys_;
  value_map keys_;
  bool needs_whole_ = false;
};

/// Gives columns back their headers and their order, and keeps one of those that share a header.
std::vector<column> under_headers(const std::vector<column>& columns, const table_origin& input) {
  const std::vector<std::string>& headers = input.headers;
  std::map<std::string, std::size_t> by_name;
  std::map<std::string, std::size_t> by_identity;
  for (std::size_t at = 0; at < headers.size(); ++at) {
    by_name.emplace(headers[at], at);
    by_identity.emplace(column_identity(headers[at]), at);
  }
  std::map<std::size_t, column> placed;
  std::size_t after_headers = headers.size();
  for (const column& each : columns) {
    const bool exact = by_name.contains(each.name);
    const auto& positions = exact ? by_name : by_identity;
    const auto found = positions.find(exact ? each.name : column_identity(each.name));
    if (each.key && found != positions.end()) {
      placed.emplace(found->second, column{headers[found->second], each.key,
                                           input.types.empty() ? "" : input.types.at(found->second)});
    } else {
      placed.emplace(after_headers++, each);
    }
  }
  std::vector<column> ordered;
  ordered.reserve(placed.size());
  for (auto& entry : placed) {
    ordered.push_back(std::move(entry.second));
  }
  return ordered;
}

/// Case does not tell two names apart, because it does not in a database.
void make_unique(std::vector<column>& columns, const std::string& prefix, std::set<std::string>& taken) {
  std::vector<column*> clashing;
  for (column& each : columns) {
    if (!taken.insert(ascii_lower(each.name)).second) {
      clashing.push_back(&each);
    }
  }
  for (column* each : clashing) {
    do {
      each->name.insert(0, prefix);
    } while (!taken.insert(ascii_lower(each->name)).second);
  }
}

}  // namespace

output_table::output_table(const row_source& rows, const write_options& options)
    : joined_states_{options.joined_states}, is_sheet_{options.is_sheet} {
  const table_origin& input = options.input;
  std::vector<key_union> parts(1 + std::max<std::size_t>(1, joined_states_.size()),
                               key_union{most_spread_keys});
  parts.front() = key_union{most_spread_keys + input.headers.size()};
  bool empty = true;
  rows([&](const output_row& row) {
    empty = false;
    is_sample_ = row.input_index.has_value();
    has_tiers_ = has_tiers_ || !row.tier.empty();
    for (std::size_t at = 0; const value& part : parts_of(row)) {
      parts[at++].observe(part);
    }
  });
  std::vector<column> items = parts.front().columns("item");
  for (std::size_t at = 0; empty && at < input.headers.size(); ++at) {
    items.push_back({input.headers[at], input.headers[at]});
  }
  std::vector<column> last = is_sheet_ ? std::vector<column>{{"question"}, {"answer"}, {"question_id"}}
                                       : std::vector<column>{{"status"}, {"error"}};
  if (has_tiers_) {
    last.insert(last.begin(), {column{"tier"}, column{"agreement"}});
  }
  if (is_sample_) {
    last.insert(last.begin(), column{"input_index"});
  }
  if (is_sheet_) {
    columns_.push_back({"branch"});
  }
  std::set<std::string> taken;
  for (const std::vector<column>& own : {columns_, last}) {
    std::ranges::transform(own, std::inserter(taken, taken.end()), &column::name);
  }
  make_unique(by_part_.emplace_back(under_headers(items, input)), "input_", taken);
  for (std::size_t at = 1; at < parts.size(); ++at) {
    const std::string name = joined_states_.empty() ? "output" : joined_states_[at - 1];
    make_unique(by_part_.emplace_back(parts[at].columns(name)), name + "_", taken);
  }
  for (const std::vector<column>& each : by_part_) {
    columns_.insert(columns_.end(), each.begin(), each.end());
  }
  columns_.insert(columns_.end(), last.begin(), last.end());
}

value_list output_table::parts_of(const output_row& row) const {
  value_list parts{row.item};
  for (const std::string& state : joined_states_) {
    parts.push_back(row.output[state]);
  }
  if (joined_states_.empty()) {
    parts.push_back(row.output);
  }
  return parts;
}

value_list output_table::cells_of(const output_row& row) const {
  value_list cells;
  cells.reserve(columns_.size());
  if (is_sheet_) {
    cells.emplace_back(row.asked.branch);
  }
  for (std::size_t at = 0; const value& part : parts_of(row)) {
    const std::vector<column>& own = by_part_[at++];
    const bool spread = part.if_map() != nullptr && !own.empty() && own.front().key;
    for (const column& each : own) {
      cells.push_back(each.key ? part[*each.key] : spread ? value{} : part);
    }
  }
  if (is_sample_) {
    cells.emplace_back(row.input_index.value_or(row.index));
  }
  if (has_tiers_) {
    cells.insert(cells.end(), {row.tier, row.agreement});
  }
  if (is_sheet_) {
    cells.insert(cells.end(), {row.asked.text, value{}, row.asked.id});
  } else {
    cells.insert(cells.end(), {to_string(row.status), row.error.empty() ? value{} : value{row.error}});
  }
  return cells;
}

std::string cell_text(const value& cell, chunk_source& chunks) {
  if (const std::string* text = cell.if_string()) {
    return *text;
  }
  std::string json = to_json(cell, chunks);
  return json == "null" ? "" : std::move(json);
}

}  // namespace mkfan
