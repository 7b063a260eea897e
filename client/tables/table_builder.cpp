#include "client/tables/table_builder.hpp"

#include <fmt/format.h>

namespace mkfan {

table_builder::table_builder(std::string file, table_layout layout, row_feed& rows)
    : where_{std::move(file), layout.first_line}, layout_{layout}, rows_{rows} {
  if (layout.first == first_row::ambiguous) {
    throw input_error{{.code = "header-unclear",
                       .where = where_,
                       .message = "the first row looks like data, so the table may have no header",
                       .remedy = advise("state-header")}};
  }
}

void table_builder::take(table_record& record, std::string_view text) {
  if (record.filled() == 0) {
    return;
  }
  where_.line = record.line;
  if (record.line < layout_.first_line) {
    warn("title-skipped",
         fmt::format("line {} is read as the header, and what is above it is skipped", layout_.first_line),
         text);
    return;
  }
  if (!columns_ && layout_.first != first_row::data) {
    take_header(record, text);
    return;
  }
  if (!columns_) {
    for (std::size_t at = 0; at < layout_.width; ++at) {
      header_.push_back(numbered_column(at));
    }
    columns_.emplace(header_, rows_, where_);
  }
  if (!rows_.full()) {
    take_row(record);
  }
}

void table_builder::take_header(const table_record& record, std::string_view text) {
  if (layout_.first == first_row::doubtful) {
    warn("header-assumed", "this row is read as the header, and is not run", text, advise("state-header"));
  }
  columns_.emplace(record.cells, rows_, where_);
  header_ = record.cells;
  while (trim(header_.back()).empty()) {
    header_.pop_back();
  }
}

void table_builder::take_row(table_record& record) {
  std::vector<std::string>& cells = record.cells;
  while (cells.size() > header_.size() && trim(cells.back()).empty()) {
    cells.pop_back();
  }
  if (cells.size() < header_.size() || cells.size() > columns_->size()) {
    throw input_error{{.code = "ragged-row",
                       .where = where_,
                       .message = fmt::format("the {} on line {} has {} columns, but this row has {}",
                                              layout_.first == first_row::data ? "first row" : "header",
                                              layout_.first_line, header_.size(), cells.size()),
                       .remedy = cells.size() < header_.size()
                                     ? "add the empty cells, or put quotes around a cell that spans lines"
                                 : record.typed.empty()
                                     ? "put quotes around a cell that holds the delimiter, or name the column"
                                     : "name the column"}};
  }
  if (cells.size() > header_.size()) {
    warn("unnamed-cells", "this row goes on in a column that has no header, which is read as " +
                              numbered_column(cells.size() - 1));
  }
  cells.resize(columns_->size());
  if (repeats_header(cells)) {
    warn("header-repeated", "this row repeats the header; every such row is skipped");
    return;
  }
  if (has_nothing_to_read(cells)) {
    warn("nothing-to-read", "this row is blank in all the columns that the machine reads");
  } else if (looks_like_totals_or_units(cells)) {
    warn("totals-or-units", "this row looks like totals or units rather than data, but is run too");
  }
  value_list values = record.typed.empty() ? value_list{std::make_move_iterator(cells.begin()),
                                                        std::make_move_iterator(cells.end())}
                                           : std::move(record.typed);
  values.resize(columns_->size());
  rows_.add(columns_->row_of(values));
}

/// As where exports were joined end to end, with the byte order mark of each.
bool table_builder::repeats_header(const std::vector<std::string>& cells) const {
  const auto same = [](const std::string& name, const std::string& cell) {
    return column_identity(name) == column_identity(cell);
  };
  return layout_.first != first_row::data && header_.size() > 1 &&
         cells[header_.size() - 1] == trim(header_.back()) &&
         std::equal(header_.begin(), header_.end(), cells.begin(), same);
}

bool table_builder::has_nothing_to_read(const std::vector<std::string>& cells) const {
  return !columns_->read().empty() &&
         std::ranges::all_of(columns_->read(), [&](std::size_t at) { return trim_start(cells[at]).empty(); });
}

/// Totals have their label first, and units stand under the header with nothing in the first column.
bool table_builder::looks_like_totals_or_units(const std::vector<std::string>& cells) const {
  if (header_.size() == 1 || !columns_->is_named(0)) {
    return false;
  }
  constexpr std::size_t longest_label = 16;
  const std::string label = cells.front().size() <= longest_label ? ascii_lower(cells.front()) : "text";
  return label.empty()
             ? rows_.summary.rows == 0
             : label == "total" || label == "totals" || label == "subtotal" || label == "grand total";
}

void table_builder::warn(const char* code, const std::string& message, std::string_view excerpt,
                         advice remedy) {
  rows_.warn_once({.code = code,
                   .where = where_,
                   .message = message,
                   .remedy = std::move(remedy),
                   .excerpt = std::string{excerpt}});
}

}  // namespace mkfan
