#include "client/review/review_sheet.hpp"

#include <filesystem>

#include "base/human.hpp"
#include "client/inspect/summary.hpp"
#include "client/review/answer_taker.hpp"
#include "client/rows/row_table.hpp"
#include "client/tables/header.hpp"
#include "client/tables/read_rows.hpp"

namespace mkfan {
namespace {

/// An item may have a column whose name differs only in its case or its blanks, so the exact one comes first.
const value* find_cell(const value& row, const std::string& column) {
  const value* found = row.entries().find(column);
  for (const auto& [name, cell] : row.entries()) {
    found = found == nullptr && column_identity(name) == column_identity(column) ? &cell : found;
  }
  return found;
}

given_answer answer_in(const value& row, const std::string& path) {
  value_map fields;
  for (const std::string column : {"branch", "answer", "question_id"}) {
    if (const value* cell = find_cell(row, column)) {
      fields.set(column, cell->if_string() != nullptr ? value{unguarded(cell->text())} : *cell);
    } else if (column != "question_id") {
      throw input_error{{.code = "not-a-sheet",
                         .where = {path},
                         .message = "the sheet has no column '" + column + "'",
                         .remedy = "keep the header and the columns branch, answer and question_id"}};
    }
  }
  return read_answer(fields);
}

void read_sheet(const sheet_file& sheet, const std::function<void(given_answer)>& take) {
  read_rows(sheet.path, {.encoding = sheet.encoding, .item_keys = {"branch", "answer"}, .has_header = true},
            [&](const value& row) { take(answer_in(row, sheet.path)); });
}

void require_replaceable(const run_store& store, const std::string& run, const sheet_file& sheet) {
  answer_taker trial{store, run, answer_taker::mode::count};
  std::string loss;
  try {
    read_sheet(sheet, [&](given_answer answer) { trial.add(std::move(answer)); });
    const auto unused = static_cast<std::uint64_t>(trial.finish()["taken"].integer_or(0));
    loss = unused > 0 ? counted(unused, "answer") + " that the run has not been given" : "";
  } catch (const input_error&) {
    loss = "rows that cannot be read as a review sheet";
  }
  if (!loss.empty()) {
    throw input_error{{.code = "output-exists",
                       .where = {sheet.path},
                       .message = "the file has " + loss,
                       .remedy = advise("sheet-exists")}};
  }
}

}  // namespace

write_summary write_sheet(const run_store& store, const std::string& run, const sheet_file& sheet,
                          bool force) {
  const row_writer writer{sheet.path};
  if (!force && has_rows(sheet.path)) {
    require_replaceable(store, run, sheet);
  }
  run_reader reader = store.open(run);
  asking_tasks asking{reader};
  const open_group* leading = leading_group(reader.state());
  return writer.write(
      [&](const row_visitor& show) { asking.visit(show); },
      {.input = leading != nullptr ? origin_of(leading->header(), reader.head().manifest()) : table_origin{},
       .is_sheet = true},
      reader.content());
}

value_map take_sheet(const run_store& store, const std::string& run, const sheet_file& sheet) {
  answer_taker taker{store, run};
  if (std::error_code absent; std::filesystem::is_regular_file(input_file_of(sheet.path), absent)) {
    read_sheet(sheet, [](const given_answer& /*answer*/) {});
  }
  read_sheet(sheet, [&](given_answer answer) { taker.add(std::move(answer)); });
  return taker.finish();
}

}  // namespace mkfan
