#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/value/list.hpp"

namespace mkfan {

enum class row_status { ok, failed, pending };
[[nodiscard]] std::string_view to_string(row_status status);

/// One branch of a fan-out.
struct output_row {
  std::size_t index = 0;
  row_status status = row_status::pending;
  value item;
  value output;       ///< Shown only when the status is `ok`.
  std::string error;  ///< Empty for none.
  value tokens;       ///< As the branch's record shows them.
  std::string hint;   ///< What to do about the error; empty for none.
};

using row_visitor = std::function<void(const output_row&)>;
/// Shows every row to the visitor, in index order. A CSV calls it twice, and must get the same rows.
using row_source = std::function<void(const row_visitor&)>;

/// Whether there is a file at `path` with a row in it; in a CSV, with one below the header.
[[nodiscard]] bool has_rows(const std::string& path);

/// The file of `--output`: JSON Lines or CSV, by its extension.
class row_writer {
public:
  /// Throws `input_error` unless the file could be written, and leaves nothing behind. So make the
  /// writer before anything is spent.
  explicit row_writer(std::string path);

  /// Replaces the file whole, or throws `std::system_error` and leaves it as it was. `headers` are those
  /// that `read_rows` gave, if any. Returns the number of rows.
  std::size_t write(const row_source& rows, const std::vector<std::string>& headers,
                    chunk_source& chunks = no_chunks()) const;

private:
  std::string path_;
};

}  // namespace mkfan
