#pragma once

#include <csv.h>

#include <string>
#include <string_view>
#include <vector>

#include "client/tables/table_record.hpp"

namespace mkfan {

/// Joins lines into records with libcsv. Blanks around a cell that has no quotes are dropped.
class csv_splitter {
public:
  enum class outcome { record, inside_quotes, bad_quote };

  explicit csv_splitter(char delimiter);
  csv_splitter(const csv_splitter&) = delete;
  csv_splitter& operator=(const csv_splitter&) = delete;
  ~csv_splitter() { csv_free(&parser_); }

  /// Takes the next line, without its LF. Nothing more can be fed after a `bad_quote`.
  [[nodiscard]] outcome feed(std::string_view line, std::size_t line_number);
  /// The record that `feed` has finished or is inside. A blank line is a record with no cell.
  [[nodiscard]] table_record& record() { return record_; }
  /// The bytes fed for that record.
  [[nodiscard]] std::size_t record_bytes() const { return bytes_; }
  [[nodiscard]] bool inside_quotes() const { return !finished_; }

private:
  std::size_t parse(std::string_view text, unsigned char options);

  csv_parser parser_{};
  table_record record_;
  std::size_t bytes_ = 0;
  bool finished_ = true;
};

}  // namespace mkfan
