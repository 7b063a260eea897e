#pragma once

#include <chrono>

namespace mkfan {

/// Policies read no clock: they are told the time, as a span since the Unix epoch that never runs backwards.
using instant = std::chrono::microseconds;
using duration = std::chrono::microseconds;

inline constexpr instant never = instant::max();

[[nodiscard]] constexpr std::int64_t to_ms(duration span) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(span).count();
}

[[nodiscard]] constexpr double to_seconds(duration span) {
  return std::chrono::duration<double>{span}.count();
}

[[nodiscard]] constexpr duration from_seconds(double seconds) {
  return std::chrono::duration_cast<duration>(std::chrono::duration<double>{seconds});
}

}  // namespace mkfan
