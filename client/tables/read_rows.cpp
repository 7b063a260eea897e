#include "client/tables/read_rows.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "client/tables/formats.hpp"

namespace mkfan {
namespace {

namespace fs = std::filesystem;

void read_text_lines(text_source& source, row_feed& rows) {
  std::optional<std::string_view> line;
  while (!rows.full() && (line = source.next_line())) {
    if (const std::string_view text = trim(*line); !text.empty()) {
      rows.add(text);
    }
  }
}

void read_folder(const fs::path& folder, row_feed& rows) {
  for (const std::string& name : list_documents(folder)) {
    if (rows.full()) {
      break;
    }
    text_source source{folder / name, rows.options.encoding};
    std::string text;
    for (auto block = source.next_block(); !block.empty(); block = source.next_block()) {
      source.check_row_size(text.append(block).size(), 0);
    }
    rows.add(value_map{{"path", to_valid_utf8(name)}, {"text", std::move(text)}});
  }
}

[[noreturn]] void refuse_format(const std::string& path, const std::string& extension) {
  const bool workbook = extension.starts_with(".xls") || extension == ".ods" || extension == ".numbers";
  throw input_error{diagnostic{
      .code = "unknown-format",
      .where = {path},
      .message =
          workbook ? "a workbook cannot be read" : "the file's name does not tell a format that can be read",
      .remedy = workbook ? "save the sheet as CSV UTF-8"
                         : "use .jsonl, .json, .csv, .tsv, .txt, a folder, or - for JSON Lines on stdin"}};
}

void read_file(const std::string& path, bool is_pipe, row_feed& rows) {
  text_source source{path, rows.options.encoding};
  const std::string extension = extension_of(path);
  if (extension == ".csv" || extension == ".tsv") {
    read_table(source, extension == ".csv" ? ",;\t" : "\t,;", rows);
  } else if (extension == ".json") {
    read_json_array(source, rows);
  } else if (extension == ".txt") {
    read_text_lines(source, rows);
  } else if (extension == ".jsonl" || extension == ".ndjson" || is_pipe) {
    read_json_lines(source, rows);
  } else {
    refuse_format(path, extension);
  }
}

}  // namespace

void row_feed::warn_once(diagnostic finding) {
  const auto same_kind = [&](const diagnostic& earlier) { return earlier.code == finding.code; };
  if (std::none_of(summary.warnings.begin(), summary.warnings.end(), same_kind)) {
    finding.level = severity::warning;
    summary.warnings.push_back(std::move(finding));
  }
}

std::string extension_of(const std::string& path) {
  return ascii_lower(fs::path{path}.extension().string());
}

std::vector<std::string> list_documents(const std::string& folder) try {
  std::vector<std::string> names;
  for (fs::recursive_directory_iterator entry{folder}; entry != end(entry); ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      names.push_back(entry->path().lexically_relative(folder));
    }
  }
  std::sort(names.begin(), names.end());
  return names;
} catch (const fs::filesystem_error& error) {
  throw input_error{diagnostic{.code = "input-unreadable",
                               .where = {folder},
                               .message = "cannot list all of the folder: " + error.code().message()}};
}

input_summary read_rows(const std::string& path, const read_options& options, const row_sink& take) {
  row_feed rows{options, take};
  std::error_code reported_by_open;
  const fs::file_status status = fs::status(path, reported_by_open);
  if (path != "-" && fs::is_directory(status)) {
    read_folder(path, rows);
  } else {
    read_file(path, path == "-" || fs::is_fifo(status), rows);
  }
  if (rows.summary.rows == 0 && options.limit > 0) {
    rows.warn_once({.code = "no-rows", .where = {path}, .message = "the input has no rows"});
  }
  return std::move(rows.summary);
}

}  // namespace mkfan
