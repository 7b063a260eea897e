#pragma once

#include <array>

namespace mkfan {

/// Which end of a range is being worked out.
enum class bound { low, high };

/// What some work takes. Fractions arise from averages.
struct demand {
  double calls = 0;
  double input_tokens = 0;
  double output_tokens = 0;
  double usd = 0;
  double call_seconds = 0;  ///< The durations of its calls, added up.
  double seconds = 0;       ///< From its start to its end.
};

inline constexpr std::array demand_fields{&demand::calls, &demand::input_tokens, &demand::output_tokens,
                                          &demand::usd,   &demand::call_seconds, &demand::seconds};

/// One piece of work after the other.
[[nodiscard]] demand operator+(demand first, const demand& second);
[[nodiscard]] demand operator*(demand each, double times);
/// The least or the most of each field.
[[nodiscard]] demand extreme(bound end, demand one, const demand& other);

}  // namespace mkfan
