#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/tables/table_origin.hpp"
#include "runtime/value/list.hpp"

namespace mkfan {

enum class row_status { ok, failed, pending, waiting };
[[nodiscard]] std::string_view to_string(row_status status);

/// What a waiting branch asks, as a review sheet names it.
struct row_question {
  std::string branch;
  std::string text;
  std::string id;
};

/// One branch of a fan-out.
struct output_row {
  std::size_t index = 0;
  row_status status = row_status::pending;
  value item;
  value output;       ///< Null unless the branch is `ok`. Of joined states, an object with each one's.
  std::string error;  ///< Empty for none.
  value tokens;       ///< As the branch's record shows them.
  std::string hint;   ///< What to do about the error; empty for none.
  std::optional<std::size_t> element;      ///< Which of its list `output` holds, in a row for each.
  value_list models;                       ///< That answered for it, at any depth. Only JSON has them.
  std::optional<std::size_t> input_index;  ///< Its place in the input, if that was sampled.
  row_question asked;                      ///< In a review sheet.
  std::string tier;                        ///< Under an agreement, the one that decided it,
  std::string agreement;                   ///< and whether it was accepted, sampled or escalated.
};

/// As a line of JSONL has it.
[[nodiscard]] value json_row(const output_row& row);

using row_visitor = std::function<void(const output_row&)>;
/// Shows every row to the visitor, in index order. A writer may call it again, and must get the same rows.
using row_source = std::function<void(const row_visitor&)>;

struct write_options {
  table_origin input;
  std::vector<std::string> joined_states;  ///< Empty for the rows of one state.
  bool raw_cells = false;  ///< Leaves a CSV's cells as they are, though a spreadsheet would run them.
  bool is_sheet =
      false;  ///< For review: with the columns of a question, in place of the status and the error.
};

struct write_summary {
  std::size_t rows = 0;
  std::size_t guarded_cells = 0;
};

/// A cell without the quote that kept a spreadsheet from running it.
[[nodiscard]] std::string_view unguarded(std::string_view cell);

/// Whether there is a file at `path` with a row in it; in a table, with one below the header.
[[nodiscard]] bool has_rows(const std::string& path);

/// A file of rows, in the format that its extension tells.
class row_writer {
public:
  /// Throws `input_error` unless the file could be written, and leaves nothing behind. So make the
  /// writer before anything is spent.
  explicit row_writer(std::string path);

  [[nodiscard]] bool writes_models() const;

  /// Replaces the file whole, or throws and leaves it as it was.
  write_summary write(const row_source& rows, const write_options& options,
                      chunk_source& chunks = no_chunks()) const;

private:
  std::string path_;
};

}  // namespace mkfan
