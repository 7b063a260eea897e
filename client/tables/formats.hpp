#pragma once

#include <span>

#include "client/tables/read_rows.hpp"
#include "client/tables/row_writer.hpp"
#include "client/tables/text_source.hpp"

/// The table of formats, and the reader and the writer of each.
namespace mkfan {

/// Passes rows on and counts them. A reader stops as soon as this is `full`.
struct row_feed {
  const read_options& options;
  const row_sink& take;
  input_summary summary;

  [[nodiscard]] bool full() const { return summary.rows >= options.limit; }
  void add(value row) {
    ++summary.rows;
    take(std::move(row));
  }
  /// Keeps the first warning of each code.
  void warn_once(diagnostic finding);
};

using byte_sink = std::function<void(std::string_view)>;

struct write_job {
  const row_source& rows;
  const write_options& options;
  chunk_source& chunks;
  byte_sink write;
};

struct file_format {
  std::string_view name;
  std::vector<std::string_view> extensions;
  bool is_text = false;    ///< So it may be compressed.
  bool rereads = false;    ///< So what comes through a pipe is first copied to a file.
  bool has_parts = false;  ///< Sheets or tables, which follow a `#`.
  void (*read)(const input_file&, row_feed&) = nullptr;
  write_summary (*write)(const write_job&) = nullptr;  ///< Null for a format that is only read.
  /// Refuses before anything is spent, if the format needs a program that is not there.
  void (*require_program)(const std::string& path) = nullptr;
};

[[nodiscard]] std::span<const file_format> file_formats();
/// By the extension before any of compression. Null if it tells none.
[[nodiscard]] const file_format* format_of(const std::string& path);
/// Such as ".jsonl, .csv or .xlsx".
[[nodiscard]] std::string extensions_that(bool (*qualifies)(const file_format&));

void read_json_lines(const input_file& file, row_feed& rows);
void read_json_array(const input_file& file, row_feed& rows);
void read_csv(const input_file& file, row_feed& rows);
void read_tsv(const input_file& file, row_feed& rows);
void read_text_lines(const input_file& file, row_feed& rows);
void read_workbook(const input_file& file, row_feed& rows);
void read_parquet(const input_file& file, row_feed& rows);
void read_sqlite(const input_file& file, row_feed& rows);

[[nodiscard]] write_summary write_json_lines(const write_job& job);
[[nodiscard]] write_summary write_csv(const write_job& job);
[[nodiscard]] write_summary write_workbook(const write_job& job);
[[nodiscard]] write_summary write_parquet(const write_job& job);

void require_duckdb(const std::string& path);

}  // namespace mkfan
