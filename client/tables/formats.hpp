#pragma once

#include <string>

#include "client/tables/read_rows.hpp"
#include "client/tables/text_source.hpp"

/// The readers behind `read_rows`, one for each format.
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

void read_json_lines(text_source& source, row_feed& rows);
void read_json_array(text_source& source, row_feed& rows);
/// Tries the `delimiters` on the first lines; the first of them wins a tie.
void read_table(text_source& source, std::string_view delimiters, row_feed& rows);

/// The file's extension in lower case, with its dot; empty when it has none.
[[nodiscard]] std::string extension_of(const std::string& path);

}  // namespace mkfan
