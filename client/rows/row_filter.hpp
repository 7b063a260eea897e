#pragma once

#include "client/rows/row_table.hpp"

namespace mkfan {

/// Which rows are wanted. What is empty selects all.
struct row_filter {
  std::vector<row_status> statuses;
  std::string text;                  ///< In a value of the item or the output, or in the error, in any case.
  std::string field;                 ///< Of the output, as `for_each_label` names it,
  std::optional<std::string> label;  ///< and a label that an `ok` row has there.
};

/// @throws input_error for a name that is no status.
[[nodiscard]] row_status row_status_named(std::string_view name);

/// Reads the rows that a filter selects.
class row_selection {
public:
  row_selection(row_table& table, row_filter filter);

  /// Each shows the rows of one end of `rest`, or passes over some that are not selected, and takes those
  /// from it. @pre `rest` is within the table, and not empty.
  void take_first(row_range& rest, const row_visitor& show);
  void take_last(row_range& rest, const row_visitor& show);

  void visit_all(const row_visitor& show);

private:
  /// Returns the rows that are dealt with, which include `index`.
  [[nodiscard]] row_range visit(std::uint64_t index, const row_visitor& show);
  [[nodiscard]] bool has_label(const output_row& row) const;
  [[nodiscard]] bool has_text(const output_row& row) const;
  [[nodiscard]] bool has_text(const value& content) const;

  row_table& table_;
  row_filter filter_;  ///< With its text case-folded.
};

}  // namespace mkfan
