#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files/temporary_file.hpp"

namespace mkfan {

/// The id of a batch's line, in a form that every provider takes.
[[nodiscard]] std::string custom_id(std::string_view token, std::uint64_t line);

/// A batch's results, as JSON lines in any order. They stay on disk, and only their offsets take memory.
/// What fails throws `std::system_error`.
class result_lines {
public:
  /// Ids from `most_lines` on are not this batch's.
  result_lines(const std::string& token, std::uint64_t most_lines)
      : id_start_{'"' + token + '-'}, most_lines_{most_lines} {}

  /// Downloads go to its end.
  [[nodiscard]] temporary_file& file() { return file_; }

  /// Takes in one download. Says whether it is whole: it has `least_lines`, and does not stop inside one.
  [[nodiscard]] bool index(std::uint64_t least_lines);

  [[nodiscard]] bool has_own_lines() const { return !offsets_.empty(); }

  /// The first line that bears this number, or nothing. It lasts until the next call.
  [[nodiscard]] std::string_view text_of(std::uint64_t line);

private:
  std::uint64_t note_ids(std::string_view text, std::uint64_t offset);

  std::string id_start_;
  std::uint64_t most_lines_;
  temporary_file file_;
  std::uint64_t indexed_bytes_ = 0;
  std::vector<std::uint64_t> offsets_;  ///< By line.
};

}  // namespace mkfan
