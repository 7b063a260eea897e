#include "base/display.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <array>

namespace mkfan {
namespace {

struct character {
  utf8proc_int32_t code = 0;
  std::string_view bytes;

  [[nodiscard]] std::size_t width() const { return static_cast<std::size_t>(utf8proc_charwidth(code)); }
};

/// Removes the first character from `text`. A byte that is not UTF-8 reads as U+FFFD.
character take_character(std::string_view& text) {
  character first;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &first.code);
  if (length <= 0) {
    text.remove_prefix(1);
    return {0xFFFD, "\uFFFD"};
  }
  first.bytes = text.substr(0, static_cast<std::size_t>(length));
  text.remove_prefix(first.bytes.size());
  return first;
}

bool steers_terminal(utf8proc_int32_t code) {
  const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || reorders;
}

std::string escape(std::string_view text, std::string_view line_feed, std::string_view tab) {
  std::string safe;
  safe.reserve(text.size());
  while (!text.empty()) {
    if (text.starts_with("\r\n")) {
      text.remove_prefix(1);
    }
    const character next = take_character(text);
    if (next.code == '\n' || next.code == '\t') {
      safe += next.code == '\n' ? line_feed : tab;
    } else if (steers_terminal(next.code)) {
      safe += fmt::format("\\u{:04x}", next.code);
    } else {
      safe += next.bytes;
    }
  }
  return safe;
}

}  // namespace

std::string palette::operator()(style look, std::string_view text) const {
  static constexpr std::array codes{"0", "1", "2", "1;31", "32", "1;33", "36"};
  if (!enabled || look == style::plain || text.empty()) {
    return std::string{text};
  }
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(look)), text);
}

std::string printable(std::string_view text) {
  return escape(text, "\n", "\t");
}

std::string printable_line(std::string_view text) {
  return escape(text, "\\n", " ");
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    width += take_character(text).width();
  }
  return width;
}

std::string cut_to_width(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) {
    return std::string{text};
  }
  std::string kept;
  for (character next = take_character(text); next.width() < width; next = take_character(text)) {
    kept += next.bytes;
    width -= next.width();
  }
  return width == 0 ? kept : kept + "…";
}

}  // namespace mkfan
