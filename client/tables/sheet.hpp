#pragma once

#include "client/tables/table_record.hpp"
#include "client/tables/workbook.hpp"

namespace mkfan {

/// A row up to its last cell that has a value.
struct sheet_row {
  table_record record;
  std::vector<std::string_view> types;  ///< As `shown_cell` has them.
  bool is_hidden = false;
};

/// Shows each row that has a value to `take`, until that returns false.
/// @throws input_error for damage, and for a formula whose value was never computed.
void read_sheet(const workbook& book, const workbook::sheet& sheet,
                const std::function<bool(sheet_row&)>& take);

}  // namespace mkfan
