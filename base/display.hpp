#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// Text as a terminal shows it. Pure.
namespace mkfan {

enum class style { plain, bold, dim, red, green, yellow, cyan };

/// Empties the cursor's line and moves to its start.
inline constexpr std::string_view erase_line = "\r\x1b[K";

/// Colours text, or leaves it as it is.
struct palette {
  bool enabled = false;

  [[nodiscard]] std::string operator()(style look, std::string_view text) const;
};

/// Untrusted text, safe to show: whatever could move the cursor, start an escape sequence or reorder
/// the line is spelled as in JSON (`\u001b`). Line feeds and tabs stay.
[[nodiscard]] std::string printable(std::string_view text);
/// The same on one line: a line feed becomes `\n`, and a tab a blank.
[[nodiscard]] std::string printable_line(std::string_view text);

/// The columns that uncoloured, printable text takes.
[[nodiscard]] std::size_t display_width(std::string_view text);
/// Such text in at most `width` columns, ending in `…` when it was cut.
[[nodiscard]] std::string cut_to_width(std::string_view text, std::size_t width);

}  // namespace mkfan
