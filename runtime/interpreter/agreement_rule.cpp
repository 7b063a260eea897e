#include "runtime/interpreter/agreement_rule.hpp"

#include <boost/math/distributions/hypergeometric.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>

#include "base/hash.hpp"

namespace mkfan {
namespace {

/// A target such as 0.9 has no exact double, which must not move a count by one.
constexpr double rounding_slack = 1e-7;

/// The sample and the order of ties must be independent, so each has its own `purpose`.
std::uint64_t draw(std::string_view purpose, std::uint64_t index, std::uint64_t seed) {
  return checksum({}, checksum(purpose, seed) + index);
}

/// One more than the most disagreements that the sample may show among the accepted rows.
std::size_t fatal_disagreements(std::size_t rows, double target) {
  const std::size_t drawn = sample_size(rows, target);
  const auto breaking =
      static_cast<std::size_t>((1 - target) * static_cast<double>(rows) + rounding_slack) + 1;
  const boost::math::hypergeometric seen{static_cast<unsigned>(breaking), static_cast<unsigned>(drawn),
                                         static_cast<unsigned>(rows)};
  auto count = support(seen).first;
  while (cdf(seen, count) <= agreement_risk) {
    ++count;
  }
  return count;
}

}  // namespace

confidence_rank rank_of_row(std::optional<double> confidence, std::uint64_t index, std::uint64_t seed) {
  return {confidence.value_or(std::numeric_limits<double>::lowest()), draw("tie", index, seed)};
}

std::size_t sample_size(std::size_t rows, double target) {
  const double slack = 1 - target;
  const double wanted = std::max(20 / slack, 2 * std::sqrt(static_cast<double>(rows) / slack));
  return std::min(rows, static_cast<std::size_t>(std::ceil(wanted - rounding_slack)));
}

std::vector<std::uint64_t> sample_rows(std::size_t rows, double target, std::uint64_t seed) {
  const std::size_t size = sample_size(rows, target);
  std::priority_queue<std::pair<std::uint64_t, std::uint64_t>> lowest;
  for (std::uint64_t index = 0; index < rows; ++index) {
    if (const std::pair lot{draw("sample", index, seed), index}; lowest.size() < size) {
      lowest.push(lot);
    } else if (lot < lowest.top()) {
      lowest.pop();
      lowest.push(lot);
    }
  }
  std::vector<std::uint64_t> chosen;
  for (chosen.reserve(size); !lowest.empty(); lowest.pop()) {
    chosen.push_back(lowest.top().second);
  }
  std::ranges::sort(chosen);
  return chosen;
}

confidence_rank acceptance_cutoff(std::size_t rows, double target,
                                  std::vector<confidence_rank> disagreements) {
  const std::size_t fatal = fatal_disagreements(rows, target);
  if (fatal == 0) {
    return {};
  }
  if (disagreements.size() < fatal) {
    return {-std::numeric_limits<double>::infinity()};
  }
  std::ranges::sort(disagreements, std::greater{});
  return disagreements[fatal - 1];
}

}  // namespace mkfan
