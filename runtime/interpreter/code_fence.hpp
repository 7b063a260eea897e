#pragma once

#include "base/text.hpp"

namespace mkfan {

/// A trimmed reply without the Markdown fence that models put around code.
[[nodiscard]] inline std::string_view without_code_fence(std::string_view text) {
  constexpr std::string_view fence = "```";
  if (!text.starts_with(fence)) {
    return text;
  }
  const std::size_t line_end = text.find('\n');
  text.remove_prefix(line_end == std::string_view::npos ? fence.size() : line_end + 1);
  if (text.ends_with(fence)) {
    text.remove_suffix(fence.size());
  }
  return trim(text);
}

}  // namespace mkfan
