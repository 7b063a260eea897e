#include "client/tables/columns.hpp"

#include <fmt/format.h>

#include <set>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "client/tables/header.hpp"

namespace mkfan {

column_map::column_map(const std::vector<std::string>& headers, row_feed& rows, const location& where) {
  if (headers.size() > limits::table_columns) {
    throw input_error{{.code = "too-many-columns",
                       .where = where,
                       .message = fmt::format("the header has more than {} columns", limits::table_columns),
                       .remedy = "keep the columns that the machine needs"}};
  }
  std::set<std::string> taken;
  for (const std::string& cell : headers) {
    const bool is_named = !trim(cell).empty();
    columns_.push_back({is_named ? std::string{trim(cell)} : numbered_column(columns_.size()), is_named});
    taken.insert(columns_.back().header);
  }
  assign_keys(rows.options.item_keys, where);
  std::map<std::string, std::size_t> uses;
  for (column& each : columns_) {
    if (std::size_t& number = uses[each.header]; ++number > 1) {
      while (!taken.insert(fmt::format("{}_{}", each.header, number)).second) {
        ++number;
      }
      each.header = fmt::format("{}_{}", each.header, number);
    }
    if (each.keys.empty()) {
      each.keys.push_back(each.header);
    }
    rows.summary.headers.push_back(each.header);
  }
}

void column_map::assign_keys(const std::vector<std::string>& item_keys, const location& where) {
  std::multimap<std::string, std::size_t> by_identity;
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    by_identity.emplace(column_identity(columns_[at].header), at);
  }
  for (const std::string& key : std::set(item_keys.begin(), item_keys.end())) {
    const auto [first, end] = by_identity.equal_range(column_identity(key));
    if (std::distance(first, end) > 1) {
      throw input_error{
          {.code = "twin-columns",
           .where = where,
           .message = fmt::format("{{{{item.{}}}}} could mean the column '{}' or '{}'", key,
                                  columns_[first->second].header, columns_[std::next(first)->second].header),
           .remedy = "rename one, so that their letters or digits differ"}};
    }
    if (first != end) {
      columns_[first->second].keys.push_back(key);
      read_.push_back(first->second);
    }
  }
}

value column_map::row_of(const value_list& cells) const {
  value_map row;
  row.reserve(cells.size());
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (!columns_[at].is_named && (cells[at].is_null() || cells[at] == value{""})) {
      continue;  // A spreadsheet's margin.
    }
    for (const std::string& key : columns_[at].keys) {
      row.set(key, cells[at]);
    }
  }
  return row;
}

}  // namespace mkfan
