#include "client/tables/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "client/tables/compression.hpp"

namespace mkfan {

std::span<const file_format> file_formats() {
  static const std::vector<file_format> table{
      {.name = "jsonl",
       .extensions = {".jsonl", ".ndjson"},
       .is_text = true,
       .read = read_json_lines,
       .write = write_json_lines},
      {.name = "json", .extensions = {".json"}, .is_text = true, .read = read_json_array},
      {.name = "csv",
       .extensions = {".csv"},
       .is_text = true,
       .rereads = true,
       .read = read_csv,
       .write = write_csv},
      {.name = "tsv", .extensions = {".tsv"}, .is_text = true, .rereads = true, .read = read_tsv},
      {.name = "txt", .extensions = {".txt"}, .is_text = true, .read = read_text_lines},
      {.name = "xlsx",
       .extensions = {".xlsx", ".xlsm"},
       .rereads = true,
       .has_parts = true,
       .read = read_workbook,
       .write = write_workbook},
      {.name = "parquet",
       .extensions = {".parquet"},
       .rereads = true,
       .read = read_parquet,
       .write = write_parquet,
       .require_program = require_duckdb},
      {.name = "sqlite",
       .extensions = {".sqlite", ".sqlite3", ".db"},
       .rereads = true,
       .has_parts = true,
       .read = read_sqlite},
  };
  return table;
}

const file_format* format_of(const std::string& path) {
  const bool is_packed = compression_of(path) != compression::none;
  const std::filesystem::path name =
      is_packed ? std::filesystem::path{path}.stem() : std::filesystem::path{path};
  const std::string extension = ascii_lower(name.extension().string());
  const auto found = std::ranges::find_if(file_formats(), [&](const file_format& each) {
    return std::ranges::count(each.extensions, extension) != 0 && (each.is_text || !is_packed);
  });
  return found != file_formats().end() ? &*found : nullptr;
}

std::string extensions_that(bool (*qualifies)(const file_format&)) {
  std::vector<std::string_view> found;
  for (const file_format& each : file_formats()) {
    if (qualifies(each)) {
      found.push_back(each.extensions.front());
    }
  }
  return fmt::format("{} or {}", fmt::join(found.begin(), found.end() - 1, ", "), found.back());
}

void row_feed::warn_once(diagnostic finding) {
  if (std::ranges::count(summary.warnings, finding.code, &diagnostic::code) == 0) {
    finding.level = severity::warning;
    summary.warnings.push_back(std::move(finding));
  }
}

}  // namespace mkfan
