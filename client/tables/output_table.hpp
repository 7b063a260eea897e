#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/tables/row_writer.hpp"

namespace mkfan {

/// Output rows as CSV lines: the input's columns, the output's, `status` and `error`. Pure.
class csv_output {
public:
  struct column {
    std::string name;
    std::optional<std::string> key;  ///< Without one, it holds the values that are not spread over columns.
  };

  /// Walks `rows` once, to learn the columns.
  csv_output(const row_source& rows, const std::vector<std::string>& headers);

  [[nodiscard]] std::string header_line() const;
  [[nodiscard]] std::string line_of(const output_row& row, chunk_source& chunks) const;

private:
  std::vector<column> item_columns_;
  std::vector<column> output_columns_;
};

}  // namespace mkfan
