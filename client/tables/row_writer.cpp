#include "client/tables/row_writer.hpp"

#include <fstream>
#include <limits>
#include <system_error>

#include "base/files/atomic_file.hpp"
#include "client/tables/csv_output.hpp"
#include "client/tables/formats.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

value json_row(const output_row& row) {
  value_map fields{{"index", row.index},
                   {"status", to_string(row.status)},
                   {"item", row.item},
                   {"output", row.status == row_status::ok ? row.output : value{}},
                   {"error", row.error.empty() ? value{} : value{row.error}},
                   {"tokens", row.tokens}};
  if (!row.hint.empty()) {
    fields.set("hint", row.hint);
  }
  return fields;
}

}  // namespace

std::string_view to_string(row_status status) {
  if (status == row_status::ok) {
    return "ok";
  }
  return status == row_status::failed ? "failed" : "pending";
}

bool has_rows(const std::string& path) {
  std::ifstream file{path, std::ios::binary};
  if (extension_of(path) == ".csv") {
    file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  char not_blank = 0;
  return static_cast<bool>(file >> not_blank);
}

row_writer::row_writer(std::string path) : path_{std::move(path)} {
  if (const std::string extension = extension_of(path_); extension != ".csv" && extension != ".jsonl") {
    throw input_error{diagnostic{.code = "unknown-format",
                                 .where = {path_},
                                 .message = "the output's name does not tell a format that can be written",
                                 .remedy = "end it in .jsonl or .csv"}};
  }
  try {
    const atomic_file trial{path_};
  } catch (const std::system_error& error) {
    throw input_error{diagnostic{.code = "output-unwritable",
                                 .where = {path_},
                                 .message = "cannot write the output: " + error.code().message(),
                                 .remedy = "name a file in a folder that exists and that you may write to"}};
  }
}

std::size_t row_writer::write(const row_source& rows, const std::vector<std::string>& headers,
                              chunk_source& chunks) const {
  atomic_file file{path_};
  std::size_t count = 0;
  if (extension_of(path_) == ".csv") {
    const csv_output table{rows, headers};
    file.write(table.header_line());
    rows([&](const output_row& row) {
      file.write(table.line_of(row, chunks));
      ++count;
    });
  } else {
    rows([&](const output_row& row) {
      stream_json(json_row(row), chunks, 0, [&](std::string_view piece) { file.write(piece); });
      file.write("\n");
      ++count;
    });
  }
  file.commit();
  return count;
}

}  // namespace mkfan
