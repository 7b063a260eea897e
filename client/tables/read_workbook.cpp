#include <fmt/format.h>

#include "client/tables/parts.hpp"
#include "client/tables/sheet.hpp"
#include "client/tables/table_builder.hpp"

namespace mkfan {
namespace {

bool has_cells(const workbook& book, const workbook::sheet& sheet) {
  bool found = false;
  read_sheet(book, sheet, [&](const sheet_row& /*row*/) { return !(found = true); });
  return found;
}

/// Without a name, the first that is shown and not empty.
const workbook::sheet& choose_sheet(const workbook& book, row_feed& rows) {
  const input_file& file = book.file();
  std::vector<std::string> names;
  std::vector<std::string> filled;
  for (const workbook::sheet& each : book.sheets()) {
    names.push_back(each.name);
    if (file.part.empty() && !each.is_hidden && has_cells(book, each)) {
      filled.push_back(each.name);
    }
  }
  if (filled.size() > 1) {
    rows.warn_once({.code = "sheets-skipped",
                    .where = {file.name},
                    .message = fmt::format("only the sheet '{}' is read, and not: {}", filled.front(),
                                           fmt::join(filled.begin() + 1, filled.end(), ", ")),
                    .remedy = "end the path in # and a sheet's name"});
  }
  const std::string& chosen = !filled.empty()                       ? filled.front()
                              : file.part.empty() && !names.empty() ? names.front()
                                                                    : file.part;
  return book.sheets()[find_part({file.name, file.path, chosen}, names, "sheet")];
}

/// A sheet's rows end at their last value, so the widest of the first ones says how wide the table is.
table_layout layout_of(const workbook& book, const workbook::sheet& sheet, const read_options& options) {
  std::vector<table_record> sample;
  std::size_t width = 0;
  read_sheet(book, sheet, [&](sheet_row& row) {
    if (row.record.filled() != 0) {
      width = std::max(width, row.record.cells.size());
      sample.push_back({row.record.line, std::move(row.record.cells)});
    }
    return sample.size() < sample_lines;
  });
  for (table_record& each : sample) {
    each.cells.resize(width);
  }
  return find_layout(sample, options);
}

/// The type that all the values of each column share.
class column_types {
public:
  void observe(const sheet_row& row) {
    shared_.resize(std::max(shared_.size(), row.types.size()));
    for (std::size_t at = 0; at < row.types.size(); ++at) {
      if (!row.record.typed[at].is_null()) {
        shared_[at] = common(shared_[at].value_or(row.types[at]), row.types[at]);
      }
    }
  }

  [[nodiscard]] std::vector<std::string> of_columns(std::size_t count) const {
    std::vector<std::string> types(count);
    for (std::size_t at = 0; at < std::min(count, shared_.size()); ++at) {
      types[at] = shared_[at].value_or("");
    }
    return types;
  }

private:
  static std::string_view common(std::string_view a, std::string_view b) {
    const auto is_dated = [](std::string_view type) { return type == date_type || type == timestamp_type; };
    return a == b ? a : is_dated(a) && is_dated(b) ? timestamp_type : "";
  }

  std::vector<std::optional<std::string_view>> shared_;
};

}  // namespace

void read_workbook(const input_file& file, row_feed& rows) {
  const workbook book{file};
  const workbook::sheet& sheet = choose_sheet(book, rows);
  const table_layout layout = layout_of(book, sheet, rows.options);
  table_builder table{file.name, layout, rows};
  column_types types;
  read_sheet(book, sheet, [&](sheet_row& row) {
    table_record& record = row.record;
    if (record.line > layout.first_line || layout.first == first_row::data) {
      types.observe(row);
    }
    if (row.is_hidden) {
      rows.warn_once(
          {.code = "hidden-rows",
           .where = {file.name, record.line},
           .message = "this row is hidden or filtered out in the sheet; every such row is run too"});
    }
    record.cells.resize(std::max(record.cells.size(), layout.width));
    table.take(record);
    return table.wants_more();
  });
  rows.summary.types = types.of_columns(rows.summary.headers.size());
}

}  // namespace mkfan
