#pragma once

#include <cstddef>
#include <string_view>

namespace mkfan {

/// The offset of the first byte that `is_wanted`, or the size. It tests a block at a time with no branch,
/// which the compiler turns into vector instructions, so it suits bytes that are rare.
template <class Predicate>
[[nodiscard]] std::size_t find_rare_byte(std::string_view text, Predicate is_wanted) {
  constexpr std::size_t block = 16;
  const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
  std::size_t at = 0;
  for (; text.size() - at >= block; at += block) {
    unsigned char found = 0;
    for (std::size_t each = 0; each < block; ++each) {
      found |= static_cast<unsigned char>(is_wanted(bytes[at + each]));
    }
    if (found != 0) {
      break;
    }
  }
  while (at < text.size() && !is_wanted(bytes[at])) {
    ++at;
  }
  return at;
}

}  // namespace mkfan
