#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

/// Which cheap answers of a list may stand, so that a target share of its rows have the dear answer. The rule
/// is exact for a finite list, whatever the confidences are worth. Stored runs replay through it.
namespace mkfan {

/// The chance that the target is missed, at most.
inline constexpr double agreement_risk = 0.05;

/// A row's place in the order of confidence. As a cutoff, the default accepts no row.
struct confidence_rank {
  double confidence = std::numeric_limits<double>::infinity();
  std::uint64_t lot = 0;  ///< Breaks ties.

  // NOLINTNEXTLINE(modernize-use-nullptr): a false alarm.
  friend std::partial_ordering operator<=>(const confidence_rank&, const confidence_rank&) = default;
  friend bool operator==(const confidence_rank&, const confidence_rank&) = default;
};

/// A row with no confidence is below all that have one.
[[nodiscard]] confidence_rank rank_of_row(std::optional<double> confidence, std::uint64_t index,
                                          std::uint64_t seed);

/// At most `rows`. @pre `0 < target < 1`, here and below.
[[nodiscard]] std::size_t sample_size(std::size_t rows, double target);
/// A uniform sample of that size, in ascending order.
[[nodiscard]] std::vector<std::uint64_t> sample_rows(std::size_t rows, double target, std::uint64_t seed);

/// The rank above which cheap answers are accepted, given those of the sampled rows that disagree.
[[nodiscard]] confidence_rank acceptance_cutoff(std::size_t rows, double target,
                                                std::vector<confidence_rank> disagreements);

}  // namespace mkfan
