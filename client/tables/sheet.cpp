#include "client/tables/sheet.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/diagnostic.hpp"
#include "base/limits.hpp"
#include "base/number_text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

/// 0 for `A7`. Nothing for a cell that does not say where it is.
std::optional<std::size_t> column_in(std::string_view reference) {
  std::size_t number = 0;
  for (const char letter : reference.substr(0, 4)) {
    number =
        letter >= 'A' && letter <= 'Z' ? number * 26 + static_cast<std::size_t>(letter - 'A' + 1) : number;
  }
  return number != 0 ? std::optional{number - 1} : std::nullopt;
}

class sheet_reader {
public:
  sheet_reader(const workbook& book, const std::function<bool(sheet_row&)>& take)
      : book_{book}, take_{take} {}

  [[nodiscard]] bool wants_more() const { return wants_more_; }

  void on_start(const xml_tag& tag) {
    inline_text_.on_start(tag);
    if (tag.name == "row") {
      line_ = index_in(tag["r"], line_ + 1);
      row_ = {.record = {line_}, .is_hidden = tag["hidden"] == "1" || tag["hidden"] == "true"};
      row_bytes_ = next_column_ = 0;
    } else if (tag.name == "c") {
      cell_ = {column_in(tag["r"]).value_or(next_column_), std::string{tag["t"]}, index_in(tag["s"])};
      next_column_ = cell_.column + 1;
    }
  }

  void on_end(std::string_view name, std::string_view text) {
    inline_text_.on_end(name, text, book_.file().name);
    if (name == "v") {
      cell_.stored = text;
    } else if (name == "f") {
      cell_.has_formula = true;
    } else if (name == "c") {
      place(shown());
    } else if (name == "row" && !row_.record.cells.empty()) {
      wants_more_ = take_(row_);
      row_ = {};
    }
  }

private:
  struct raw_cell {
    std::size_t column = 0;
    std::string type;
    std::size_t style = 0;
    std::string stored;
    bool has_formula = false;
  };

  shown_cell shown() {
    const std::string own_text = inline_text_.take();
    if (cell_.type == "inlineStr" || cell_.type == "str") {
      return {own_text + unescape_cell(cell_.stored)};
    }
    if (cell_.stored.empty() && cell_.has_formula) {
      refuse("formula-without-value", "this cell has a formula that was never computed",
             "open the workbook in a spreadsheet program, and save it");
    }
    if (cell_.stored.empty()) {
      return {};
    }
    if (cell_.type == "s") {
      return {book_.shared_text(index_in(cell_.stored, SIZE_MAX))};
    }
    if (cell_.type == "b") {
      return {cell_.stored != "0"};
    }
    const auto number = parse_number(cell_.stored, -HUGE_VAL, HUGE_VAL);
    return number ? book_.show(*number, cell_.style) : shown_cell{cell_.stored};  // An error, or an ISO date.
  }

  void place(const shown_cell& cell) {
    if (cell.content.is_null()) {
      return;
    }
    std::string text = cell.content.if_string() != nullptr ? cell.content.text() : to_json(cell.content);
    if (cell_.column >= limits::table_columns || (row_bytes_ += text.size()) > limits::row_bytes) {
      refuse("row-too-large",
             fmt::format("a row is larger than {} MiB or {} columns", limits::row_bytes >> 20,
                         limits::table_columns),
             "keep the columns that the machine needs");
    }
    const std::size_t width = std::max(row_.types.size(), cell_.column + 1);
    row_.record.cells.resize(width);
    row_.record.typed.resize(width);
    row_.types.resize(width);
    row_.record.cells[cell_.column] = std::move(text);
    row_.record.typed[cell_.column] = cell.content;
    row_.types[cell_.column] = cell.type;
  }

  [[noreturn]] void refuse(const char* code, const std::string& message, const char* remedy) const {
    throw input_error{{.code = code,
                       .where = {book_.file().name, line_, cell_.column + 1},
                       .message = message,
                       .remedy = remedy}};
  }

  const workbook& book_;
  const std::function<bool(sheet_row&)>& take_;
  bool wants_more_ = true;
  std::size_t line_ = 0;
  sheet_row row_;
  std::size_t row_bytes_ = 0;
  std::size_t next_column_ = 0;
  raw_cell cell_;
  rich_text inline_text_;
};

}  // namespace

void read_sheet(const workbook& book, const workbook::sheet& sheet,
                const std::function<bool(sheet_row&)>& take) {
  sheet_reader reader{book, take};
  book.read(sheet.member, {std::bind_front(&sheet_reader::on_start, &reader),
                           std::bind_front(&sheet_reader::on_end, &reader),
                           std::bind_front(&sheet_reader::wants_more, &reader)});
}

}  // namespace mkfan
