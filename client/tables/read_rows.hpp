#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "client/tables/table_origin.hpp"
#include "runtime/value/value.hpp"

namespace mkfan {

struct read_options {
  std::string encoding = "UTF-8";                               ///< Any name that iconv knows.
  std::size_t limit = std::numeric_limits<std::size_t>::max();  ///< Reading stops after this many rows.
  /// The keys that the machine's placeholders name under `item`: `ticket_id` for `{{item.ticket_id}}`.
  /// A table's column is stored under those that match its header, or else under the header itself.
  std::vector<std::string> item_keys;
  std::optional<bool> has_header;  ///< Unless it is given, the keys and the first rows tell.
  std::string format;              ///< A name from the table of formats; empty for what the path tells.
  /// Stores a picture's bytes, and gives their hash.
  std::function<std::string(std::string)> keep = content_hash;
};

struct input_summary : table_origin {
  std::size_t rows = 0;
  bool has_attachments = false;      ///< Pictures, or files with no text.
  std::vector<diagnostic> warnings;  ///< To show: what was skipped, and rows that look wrong.
};

using row_sink = std::function<void(value row)>;

/// Streams the rows of a file, of its sheet or table after a `#`, of a folder, or of standard input (`-`).
/// Throws `input_error`, possibly after some rows: start nothing until it has returned.
input_summary read_rows(const std::string& path, const read_options& options, const row_sink& take);

/// `path` without a sheet or a table at its end.
[[nodiscard]] std::string input_file_of(const std::string& path);

/// The files that `read_rows` reads in a folder, at any depth, as sorted paths from it. Hidden ones (.git,
/// .DS_Store) are not documents.
[[nodiscard]] std::vector<std::string> list_documents(const std::string& folder);

}  // namespace mkfan
