#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace mkfan {

/// A judge's answer, counted from 1, and how it had to be read if it was not the JSON asked for.
struct judge_choice {
  std::int64_t number = 0;
  std::string_view read_as;
};

/// As the language reads a verdict: JSON, or else the last number.
[[nodiscard]] std::optional<judge_choice> lenient_choice(std::string_view reply);
/// The reply's one JSON value, or else its only number. `none` is the number of "none of these".
[[nodiscard]] std::optional<judge_choice> strict_choice(std::string_view reply, std::int64_t none);

}  // namespace mkfan
