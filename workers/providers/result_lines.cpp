#include "workers/providers/result_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "workers/providers/reply_json.hpp"

namespace mkfan {
namespace {

constexpr std::uint64_t missing = std::numeric_limits<std::uint64_t>::max();

}  // namespace

std::string custom_id(std::string_view token, std::uint64_t line) {
  return fmt::format("{}-{}", token, line);
}

bool result_lines::index(std::uint64_t least_lines) {
  std::uint64_t count = 0;
  bool stops_inside = false;
  file_.from(indexed_bytes_);
  for (std::string_view text; !(text = file_.read_line()).empty(); indexed_bytes_ += text.size()) {
    if (text.find_first_not_of(" \t\r\n") != text.npos) {
      count += std::max<std::uint64_t>(note_ids(text, indexed_bytes_), 1);
      stops_inside = !text.ends_with('\n') && parse_reply_json(text).if_map() == nullptr;
    }
  }
  file_.seek_end();
  file_.append("\n");  // The next download starts a line.
  indexed_bytes_ = file_.seek_end();
  return count >= least_lines && !stops_inside;
}

// By the look of an id and not by parsing, so that a damaged line is still known to have been tried. No
// model's text can pose as one: it never sees the token, and its quotes are escaped.
std::uint64_t result_lines::note_ids(std::string_view text, std::uint64_t offset) {
  std::uint64_t count = 0;
  for (std::size_t at = 0; (at = text.find(id_start_)) != text.npos;) {
    text.remove_prefix(at + id_start_.size());
    std::uint64_t line = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), line);
    if (error != std::errc{} || end == text.end() || *end != '"' || line >= most_lines_) {
      continue;
    }
    offsets_.resize(std::max(offsets_.size(), line + 1), missing);
    if (offsets_[line] == missing) {
      offsets_[line] = offset;
      ++count;
    }
  }
  return count;
}

std::string_view result_lines::text_of(std::uint64_t line) {
  if (line >= offsets_.size() || offsets_[line] == missing) {
    return {};
  }
  file_.from(offsets_[line]);
  return file_.read_line();
}

}  // namespace mkfan
