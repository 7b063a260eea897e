#include "client/tables/row_writer.hpp"

#include <filesystem>
#include <limits>
#include <system_error>

#include "base/files/atomic_file.hpp"
#include "base/text.hpp"
#include "client/tables/compression.hpp"
#include "client/tables/formats.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

value json_question(const output_row& row) {
  return value_map{{"branch", row.asked.branch}, {"item", row.item}, {"output", row.output},
                   {"question", row.asked.text}, {"answer", ""},     {"question_id", row.asked.id}};
}

}  // namespace

std::string_view to_string(row_status status) {
  if (status == row_status::ok) {
    return "ok";
  }
  return status == row_status::failed ? "failed" : status == row_status::waiting ? "waiting" : "pending";
}

value json_row(const output_row& row) {
  value_map fields{{"index", row.index},
                   {"status", to_string(row.status)},
                   {"item", row.item},
                   {"output", row.output},
                   {"error", row.error.empty() ? value{} : value{row.error}},
                   {"tokens", row.tokens},
                   {"models", row.models}};
  if (row.input_index) {
    fields.set("input_index", *row.input_index);
  }
  if (!row.tier.empty()) {
    fields.set("tier", row.tier);
    fields.set("agreement", row.agreement);
  }
  if (row.element) {
    fields.set("element", *row.element);
  }
  if (!row.hint.empty()) {
    fields.set("hint", row.hint);
  }
  return fields;
}

write_summary write_json_lines(const write_job& job) {
  write_summary written;
  job.rows([&](const output_row& row) {
    stream_json(job.options.is_sheet ? json_question(row) : json_row(row), job.chunks, 0, job.write);
    job.write("\n");
    ++written.rows;
  });
  return written;
}

bool has_rows(const std::string& path) {
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) {
    return false;
  }
  try {
    return read_rows(path, {.limit = 1, .has_header = true}, [](const value& /*row*/) {}).rows > 0;
  } catch (const input_error&) {
    return true;  // It holds something.
  }
}

row_writer::row_writer(std::string path) : path_{std::move(path)} {
  const file_format* format = format_of(path_);
  if (format == nullptr || format->write == nullptr || compression_of(path_) == compression::other ||
      ascii_lower(path_).ends_with(".xlsm")) {
    const std::string writable =
        extensions_that([](const file_format& each) { return each.write != nullptr; });
    throw input_error{
        diagnostic{.code = "unknown-format",
                   .where = {path_},
                   .message = "the output's name does not tell a format that can be written",
                   .remedy = "end it in " + writable + "; .jsonl.gz and .csv.gz are compressed"}};
  }
  if (format->require_program != nullptr) {
    format->require_program(path_);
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

bool row_writer::writes_models() const {
  return format_of(path_)->write == write_json_lines;
}

write_summary row_writer::write(const row_source& rows, const write_options& options,
                                chunk_source& chunks) const {
  atomic_file file{path_};
  write_summary written;
  const byte_sink to_file = [&](std::string_view bytes) { file.write(bytes); };
  const auto produce = [&](const byte_sink& write) {
    written = format_of(path_)->write({rows, options, chunks, write});
  };
  compression_of(path_) == compression::gzip ? write_gzipped(to_file, produce) : produce(to_file);
  file.commit();
  return written;
}

}  // namespace mkfan
