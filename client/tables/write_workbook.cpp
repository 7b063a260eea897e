#include <fmt/format.h>
#include <xlsxwriter.h>

#include <cmath>
#include <map>

#include "base/files/temporary_folder.hpp"
#include "client/tables/cell_format.hpp"
#include "client/tables/formats.hpp"
#include "client/tables/output_table.hpp"

namespace mkfan {
namespace {

/// A sheet keeps 15 digits, so a longer whole number is written as text.
constexpr std::int64_t largest_exact = 999'999'999'999'999;

/// Rows go to a temporary file as they come, so they must come in order.
class sheet_writer {
public:
  sheet_writer() {
    lxw_workbook_options options{.constant_memory = LXW_TRUE,
                                 .tmpdir = const_cast<char*>(folder_.path().c_str())};
    book_.reset(workbook_new_opt(path().c_str(), &options));
    sheet_ = book_ ? workbook_add_worksheet(book_.get(), "rows") : nullptr;
    check(sheet_ != nullptr ? LXW_NO_ERROR : LXW_ERROR_CREATING_TMPFILE);
    lxw_doc_properties properties{.created = 1};  // So that the same rows give the same bytes.
    workbook_set_properties(book_.get(), &properties);
    worksheet_freeze_panes(sheet_, 1, 0);
    for (const auto& [type, code] : {std::pair{date_type, "yyyy-mm-dd"},
                                     {timestamp_type, "yyyy-mm-dd hh:mm:ss"},
                                     {time_type, "hh:mm:ss"},
                                     {percent_type, "0.00%"}}) {
      format_set_num_format(formats_[type] = workbook_add_format(book_.get()), code);
    }
  }

  void write_header(const output_table::column& column) {
    constexpr double timestamp_width = 20;
    if (formats_.contains(column.type)) {  // A date that does not fit is shown as ###.
      worksheet_set_column(sheet_, column_, column_, timestamp_width, nullptr);
    }
    write_text(column.name);
    ++column_;
  }

  void write_cell(const value& cell, const std::string& type, chunk_source& chunks) {
    const std::int64_t* integer = cell.if_integer();
    if (const std::optional<double> number = number_behind(cell.text(), type)) {
      check(worksheet_write_number(sheet_, row_, column_, *number, formats_.at(type)));
    } else if (const bool* flag = cell.if_bool()) {
      check(worksheet_write_boolean(sheet_, row_, column_, *flag ? 1 : 0, nullptr));
    } else if (integer != nullptr ? *integer >= -largest_exact && *integer <= largest_exact
                                  : std::isfinite(cell.number_or(NAN))) {
      check(worksheet_write_number(sheet_, row_, column_, cell.number_or(0), nullptr));
    } else {
      write_text(cell_text(cell, chunks));
    }
    ++column_;
  }

  void end_row() {
    ++row_;
    column_ = 0;
  }

  void finish(const byte_sink& write) {
    check(workbook_close(book_.release()));
    drain(open_plain({"rows.xlsx", path()}), write);
  }

private:
  [[nodiscard]] std::string path() const { return folder_.path() + "/rows.xlsx"; }

  void write_text(const std::string& text) {
    check(text.empty() ? LXW_NO_ERROR
                       : worksheet_write_string(sheet_, row_, column_, escape_cell(text).c_str(), nullptr));
  }

  void check(lxw_error status) const {
    if (status == LXW_ERROR_MAX_STRING_LENGTH_EXCEEDED) {
      throw std::runtime_error{
          fmt::format("row {} has a text of more than the 32,767 characters that a workbook's cell holds; "
                      "choose another format",
                      row_)};
    }
    if (status == LXW_ERROR_WORKSHEET_INDEX_OUT_OF_RANGE) {
      throw std::runtime_error{
          "a workbook holds 1,048,575 rows of 16,384 columns at most; choose another format"};
    }
    if (status != LXW_NO_ERROR) {
      throw std::runtime_error{std::string{"cannot write the workbook: "} + lxw_strerror(status)};
    }
  }

  temporary_folder folder_;
  std::unique_ptr<lxw_workbook, lxw_error (*)(lxw_workbook*)> book_{nullptr, workbook_close};
  lxw_worksheet* sheet_ = nullptr;
  std::map<std::string_view, lxw_format*> formats_;
  lxw_row_t row_ = 0;
  lxw_col_t column_ = 0;
};

}  // namespace

write_summary write_workbook(const write_job& job) {
  const output_table table{job.rows, job.options};
  sheet_writer sheet;
  for (const output_table::column& each : table.columns()) {
    sheet.write_header(each);
  }
  sheet.end_row();
  write_summary written;
  job.rows([&](const output_row& row) {
    for (std::size_t at = 0; const value& cell : table.cells_of(row)) {
      sheet.write_cell(cell, table.columns()[at++].type, job.chunks);
    }
    sheet.end_row();
    ++written.rows;
  });
  sheet.finish(job.write);
  return written;
}

}  // namespace mkfan
