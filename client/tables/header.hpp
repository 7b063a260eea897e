#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "client/tables/read_rows.hpp"
#include "client/tables/table_record.hpp"

/// How a table's header is found, and matched with placeholders. Pure.
namespace mkfan {

/// So many of a table's first lines decide.
inline constexpr std::size_t sample_lines = 60;

/// The letters and digits of `name`, with case folded. A key names a column when these are equal.
[[nodiscard]] std::string column_identity(std::string_view name);
/// `column_1` for index 0.
[[nodiscard]] std::string numbered_column(std::size_t index);

/// How much a row looks like the header. The fields count in their order.
struct header_likelihood {
  std::size_t keys_matched = 0;
  bool several_cells = false;
  bool fits_the_rows = false;
  std::ptrdiff_t earliness = 0;
  std::size_t cells = 0;

  auto operator<=>(const header_likelihood&) const =
      default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

enum class first_row {
  header,
  data,
  doubtful,   ///< Taken for the header, though no placeholder names it and it reads like prose.
  ambiguous,  ///< No placeholder names it, and it is like the rows below.
};

struct table_layout {
  std::size_t first_line = 1;  ///< What is above it are titles.
  std::size_t width = 0;       ///< The cells of that row.
  first_row first = first_row::header;
  header_likelihood likelihood;  ///< To compare the layouts that different delimiters give.
};

/// The header among the first `records` that are not blank: the row that has the most of the `item_keys`,
/// and otherwise the first that has several cells and only one-cell titles above it.
[[nodiscard]] table_layout find_layout(std::span<const table_record> records, const read_options& options);

}  // namespace mkfan
