#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "runtime/value/value.hpp"

namespace mkfan {

struct read_options {
  std::string encoding = "UTF-8";                               ///< Any name that iconv knows.
  std::size_t limit = std::numeric_limits<std::size_t>::max();  ///< Reading stops after this many rows.
  /// The keys that the machine's placeholders name under `item`: `ticket_id` for `{{item.ticket_id}}`.
  /// A table's column is stored under those that match its header, or else under the header itself.
  std::vector<std::string> item_keys;
};

struct input_summary {
  std::size_t rows = 0;
  std::vector<std::string> headers;  ///< A table's own, for `row_writer`; empty for other input.
  std::vector<diagnostic> warnings;  ///< To show: what was skipped, and rows that look wrong.
};

using row_sink = std::function<void(value row)>;

/// Streams the rows of a .jsonl, .json, .csv, .tsv or .txt file, of a folder, or of standard input (`-`).
/// Throws `input_error`, possibly after some rows: start nothing until it has returned.
input_summary read_rows(const std::string& path, const read_options& options, const row_sink& take);

/// The files that `read_rows` reads in a folder, at any depth, as sorted paths from it. Hidden ones (.git,
/// .DS_Store) are not documents.
[[nodiscard]] std::vector<std::string> list_documents(const std::string& folder);

}  // namespace mkfan
