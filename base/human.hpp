#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// Numbers as people read them. Pure.
namespace mkfan {

/// `1,234,567`
[[nodiscard]] std::string human_count(std::uint64_t count);
/// `1 row`, `1,200 rows`; `plural` is for nouns that take more than an s.
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural = {});
/// In three digits at most: `0.4`, `950`, `12.3k`, `1.2M`.
[[nodiscard]] std::string compact_count(double count);
/// `120ms`, `4.2s`, `42s`, `3m 05s`, `2h 10m`, `3d 4h`
[[nodiscard]] std::string human_duration(double seconds);
/// `$1,234.50`, and `$0.0042` for amounts that cents would hide.
[[nodiscard]] std::string human_dollars(double dollars);

}  // namespace mkfan
