#include "client/tables/read_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/files/atomic_file.hpp"
#include "base/files/temporary_folder.hpp"
#include "base/text.hpp"
#include "client/tables/documents.hpp"
#include "client/tables/formats.hpp"

namespace mkfan {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_format(const std::string& path) {
  const std::string extension = ascii_lower(fs::path{path}.extension().string());
  const bool is_workbook = extension.starts_with(".xls") || extension == ".ods" || extension == ".numbers";
  const std::string readable = extensions_that([](const file_format& /*each*/) { return true; });
  throw input_error{{.code = "unknown-format",
                     .where = {path},
                     .message = is_workbook ? "this kind of workbook cannot be read"
                                            : "the file's name does not tell a format that can be read",
                     .remedy = is_workbook ? advice{"save it as .xlsx"}
                                           : advise("name-format", {{"extensions", readable}})}};
}

const file_format& choose_format(const input_file& file, bool is_pipe, const read_options& options) {
  const file_format* told = format_of(file.path);
  if (told != nullptr && (options.format.empty() || !is_pipe)) {
    return *told;
  }
  const std::string name = options.format.empty() && is_pipe ? "jsonl" : options.format;
  const auto named = std::ranges::find(file_formats(), name, &file_format::name);
  if (named == file_formats().end()) {
    static_cast<void>(open_plain(file));  // A mistyped path is the likelier cause.
    refuse_format(file.path);
  }
  return *named;
}

void read_file(input_file file, bool is_pipe, row_feed& rows) {
  const file_format& format = choose_format(file, is_pipe, rows.options);
  if (format.require_program != nullptr) {
    format.require_program(file.name);
  }
  std::optional<temporary_folder> spool;
  if (is_pipe && format.rereads) {
    atomic_file copy{spool.emplace().path() + "/input"};
    drain(open_content(file), [&](std::string_view bytes) { copy.write(bytes); });
    copy.commit();
    file.path = spool->path() + "/input";
  }
  format.read(file, rows);
}

/// A file's own name may hold a `#` too.
input_file split_part(const std::string& path) {
  std::error_code absent;
  for (std::size_t at = path.find('#'); at != std::string::npos && !fs::exists(path, absent);
       at = path.find('#', at + 1)) {
    const std::string file = path.substr(0, at);
    if (const file_format* format = format_of(file); format != nullptr && format->has_parts) {
      return {file, file, path.substr(at + 1)};
    }
  }
  return {path == "-" ? "<stdin>" : path, path};
}

}  // namespace

void read_text_lines(const input_file& file, row_feed& rows) {
  text_source source{file, rows.options.encoding};
  std::optional<std::string_view> line;
  while (!rows.full() && (line = source.next_line())) {
    if (const std::string_view text = trim(*line); !text.empty()) {
      rows.add(text);
    }
  }
}

std::string input_file_of(const std::string& path) {
  return split_part(path).path;
}

input_summary read_rows(const std::string& path, const read_options& options, const row_sink& take) {
  row_feed rows{options, take};
  std::error_code reported_by_open;
  const fs::file_status status = fs::status(path, reported_by_open);
  if (path != "-" && fs::is_directory(status)) {
    read_folder(path, rows);
  } else if (fs::is_regular_file(status) && is_binary_document(path)) {
    read_document_file(path, fs::path{path}.filename(), rows);
  } else {
    read_file(split_part(path), path == "-" || fs::is_fifo(status), rows);
  }
  if (rows.summary.rows == 0 && options.limit > 0) {
    rows.warn_once({.code = "no-rows", .where = {path}, .message = "the input has no rows"});
  }
  return std::move(rows.summary);
}

}  // namespace mkfan
