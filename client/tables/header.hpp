#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

/// How a table's header is found, and matched with placeholders. Pure.
namespace mkfan {

/// The letters and digits of `name`, with case folded. A key names a column when these are equal.
[[nodiscard]] std::string column_identity(std::string_view name);

struct table_layout {
  char delimiter = ',';
  std::size_t header_line = 1;
};

/// Picks the delimiter and the header from a file's first `lines`: the row that has the most of the
/// `item_keys`, and otherwise the first that has several cells and only one-cell titles above it.
[[nodiscard]] table_layout find_layout(const std::vector<std::string>& lines, std::string_view delimiters,
                                       const std::vector<std::string>& item_keys);

}  // namespace mkfan
