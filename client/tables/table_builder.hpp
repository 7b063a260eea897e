#pragma once

#include "client/tables/columns.hpp"
#include "client/tables/header.hpp"

namespace mkfan {

/// Makes rows of the records of a table that people lay out, be it delimited text or a sheet.
class table_builder {
public:
  /// `file` is its name. @throws input_error if the layout leaves open whether there is a header.
  table_builder(std::string file, table_layout layout, row_feed& rows);

  [[nodiscard]] bool wants_more() const { return !columns_ || !rows_.full(); }
  /// `text` is the record as it stands in the file, for a warning.
  void take(table_record& record, std::string_view text = {});

private:
  void take_header(const table_record& record, std::string_view text);
  void take_row(table_record& record);
  [[nodiscard]] bool repeats_header(const std::vector<std::string>& cells) const;
  [[nodiscard]] bool has_nothing_to_read(const std::vector<std::string>& cells) const;
  [[nodiscard]] bool looks_like_totals_or_units(const std::vector<std::string>& cells) const;
  void warn(const char* code, const std::string& message, std::string_view excerpt = {}, advice remedy = {});

  location where_;
  table_layout layout_;
  row_feed& rows_;
  std::optional<column_map> columns_;
  std::vector<std::string> header_;  ///< Up to its last name. A row need not have the cells after that.
};

}  // namespace mkfan
