#pragma once

#include <optional>

#include "client/tables/row_writer.hpp"

namespace mkfan {

/// Output rows as a table: the input's columns, the outputs', `status` and `error`. A review sheet has
/// `branch` before those of the row, and the question's after them. Pure.
class output_table {
public:
  struct column {
    std::string name;
    std::optional<std::string> key;  ///< Without one, it holds the values that are not spread over columns.
    std::string type;                ///< That of the input's column, if it had one.
  };

  /// Walks `rows` once, to learn the columns.
  output_table(const row_source& rows, const write_options& options);

  [[nodiscard]] const std::vector<column>& columns() const { return columns_; }
  [[nodiscard]] value_list cells_of(const output_row& row) const;

private:
  /// The item, and then each state's output.
  [[nodiscard]] value_list parts_of(const output_row& row) const;

  std::vector<std::string> joined_states_;
  bool is_sheet_;
  bool has_tiers_ = false;
  std::vector<std::vector<column>> by_part_;
  std::vector<column> columns_;
  bool is_sample_ = false;
};

/// Text as it is, null as nothing, and all else as JSON.
[[nodiscard]] std::string cell_text(const value& cell, chunk_source& chunks);

}  // namespace mkfan
