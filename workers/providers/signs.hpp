#pragma once

#include <algorithm>
#include <span>
#include <string_view>

namespace mkfan {

/// Phrases, in lower case, by which providers say one thing in their many ways.
using signs = std::span<const std::string_view>;

/// `text` is in lower case too.
[[nodiscard]] inline bool shows(std::string_view text, signs any_of) {
  return std::ranges::any_of(any_of, [&](std::string_view sign) { return text.find(sign) != text.npos; });
}

}  // namespace mkfan
