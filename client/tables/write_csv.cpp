#include <csv.h>

#include <charconv>

#include "base/text.hpp"
#include "client/tables/formats.hpp"
#include "client/tables/output_table.hpp"

namespace mkfan {
namespace {

/// `-5`, `+1.5e-3`, and `-1,5` as much of the world writes it.
bool is_signed_number(std::string_view text) {
  std::string digits{text.substr(1)};
  std::erase(digits, ',');
  double number = 0;
  const char* end = digits.data() + digits.size();
  return text.find_first_of("+-") == 0 && digits.find_first_of("0123456789.") == 0 &&
         std::from_chars(digits.data(), end, number).ptr == end;
}

bool would_run(std::string_view text) {
  const std::string_view start = trim_start(text);
  return text.find_first_of("\t\r") == 0 || (start.find_first_of("=+-@") == 0 && !is_signed_number(start));
}

void append_cell(std::string& line, std::string_view text) {
  // Semicolons and tabs get quotes too, since some spreadsheets split at them.
  if (text.find_first_of(",;\t\"\r\n") == std::string_view::npos && !text.starts_with(' ') &&
      !text.ends_with(' ')) {
    line += text;
  } else {
    const std::size_t start = line.size();
    line.resize(start + 2 * text.size() + 2);
    line.resize(start + csv_write(&line[start], line.size() - start, text.data(), text.size()));
  }
  line += ',';
}

}  // namespace

std::string_view unguarded(std::string_view cell) {
  return cell.starts_with('\'') && would_run(cell.substr(1)) ? cell.substr(1) : cell;
}

write_summary write_csv(const write_job& job) {
  const output_table table{job.rows, job.options};
  write_summary written;
  std::string line = job.options.input.has_byte_order_mark ? "\uFEFF" : "";
  const auto add = [&](const std::string& text) {
    const bool is_guarded = !job.options.raw_cells && would_run(text);
    written.guarded_cells += is_guarded ? 1 : 0;
    is_guarded ? append_cell(line, "'" + text) : append_cell(line, text);
  };
  const auto end_line = [&] {
    line.back() = '\n';
    job.write(line);
    line.clear();
  };
  for (const output_table::column& each : table.columns()) {
    add(each.name);
  }
  end_line();
  job.rows([&](const output_row& row) {
    for (const value& cell : table.cells_of(row)) {
      add(cell_text(cell, job.chunks));
    }
    end_line();
    ++written.rows;
  });
  return written;
}

}  // namespace mkfan
