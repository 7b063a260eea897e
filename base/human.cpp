#include "base/human.hpp"

#include <fmt/format.h>

#include <cmath>

namespace mkfan {

std::string human_count(std::uint64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", human_count(count / 1000), count % 1000);
}

std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) {
    return fmt::format("1 {}", noun);
  }
  return human_count(count) + " " + (plural.empty() ? std::string{noun} + "s" : std::string{plural});
}

std::string compact_count(double count) {
  std::string_view unit;
  for (const std::string_view larger : {"k", "M", "B", "T"}) {
    if (count >= 999.5) {
      count /= 1000;
      unit = larger;
    }
  }
  return fmt::format("{}{}", count < 100 ? std::round(count * 10) / 10 : std::round(count), unit);
}

std::string human_duration(double seconds) {
  if (seconds < 0.9995) {
    return fmt::format("{:.0f}ms", seconds * 1000);
  }
  if (seconds < 9.95) {
    return fmt::format("{}s", std::round(seconds * 10) / 10);
  }
  const auto whole = std::llround(seconds);
  if (whole < 60) {
    return fmt::format("{}s", whole);
  }
  const auto minutes = whole / 60;
  if (minutes < 60) {
    return fmt::format("{}m {:02}s", minutes, whole % 60);
  }
  const auto hours = minutes / 60;
  return hours < 24 ? fmt::format("{}h {:02}m", hours, minutes % 60)
                    : fmt::format("{}d {}h", hours / 24, hours % 24);
}

std::string human_dollars(double dollars) {
  if (dollars > 0 && dollars < 0.1) {
    return dollars < 0.0001 ? "<$0.0001" : fmt::format("${:.4f}", dollars);
  }
  const auto cents = static_cast<std::uint64_t>(std::llround(dollars * 100));
  return fmt::format("${}.{:02}", human_count(cents / 100), cents % 100);
}

}  // namespace mkfan
