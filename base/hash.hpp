#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace mkfan {

/// SHA-256 as 64 hex digits.
[[nodiscard]] std::string sha256(std::string_view bytes);
/// The name of stored content: the first 128 bits of its SHA-256, as 32 hex digits.
[[nodiscard]] std::string content_hash(std::string_view bytes);
/// XXH3: quick and the same in every release, but no defence against chosen input.
[[nodiscard]] std::uint64_t checksum(std::string_view bytes, std::uint64_t seed = 0);

}  // namespace mkfan
