#include "client/estimate/pilot.hpp"

#include <algorithm>
#include <cmath>

namespace mkfan {
namespace {

/// The least margin, as a share of the mean. Rows of one length still differ, and a provider under load
/// is not the one that the pilot met.
constexpr demand least_margin{0, 0.05, 0.05, 0.05, 0.5, 0.5};

/// Student's t for 95% on both sides, within 2%.
double t_value(double freedom) {
  return 1.96 + 2.4 / freedom + 3 / std::pow(freedom, 2) + 5.4 / std::pow(freedom, 4);
}

struct interval {
  double mean = 0;
  double margin = 0;
};

/// Fits a line through `field` by size, and predicts the mean of `width` new rows of average size `bytes`.
interval predict(const std::vector<sized_demand>& sample, double demand::*field, double width, double bytes) {
  const auto count = static_cast<double>(sample.size());
  double mean_x = 0;
  double mean_y = 0;
  for (const sized_demand& row : sample) {
    mean_x += row.bytes / count;
    mean_y += row.took.*field / count;
  }
  if (sample.size() == 1) {
    return {mean_y, mean_y};
  }
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (const sized_demand& row : sample) {
    xx += (row.bytes - mean_x) * (row.bytes - mean_x);
    xy += (row.bytes - mean_x) * (row.took.*field - mean_y);
    yy += (row.took.*field - mean_y) * (row.took.*field - mean_y);
  }
  const bool has_slope = sample.size() > 2 && xx >= 1;
  const double slope = has_slope ? xy / xx : 0;
  const double freedom = count - (has_slope ? 2 : 1);
  const double variance = std::max(0.0, yy - slope * xy) / freedom;
  const double leverage = 1 / count + 1 / width + (has_slope ? std::pow(bytes - mean_x, 2) / xx : 0);
  return {std::max(0.0, mean_y + slope * (bytes - mean_x)),
          t_value(freedom) * std::sqrt(variance * leverage)};
}

}  // namespace

demand project_branch(bound end, const std::vector<sized_demand>& sample, double width, double bytes,
                      double possible_calls) {
  // The rule of three: a route that none of n rows took may still be taken by 3/n of the rest.
  const double unseen_share = std::min(1.0, 3 / static_cast<double>(sample.size()));
  const double calls = predict(sample, &demand::calls, width, bytes).mean;
  const double unseen = calls > 0 ? unseen_share * std::abs(possible_calls / calls - 1) : 0;

  demand projected;
  for (const auto field : demand_fields) {
    const auto [mean, sampling_margin] = predict(sample, field, width, bytes);
    const double margin = std::max(std::hypot(sampling_margin, mean * unseen), mean * least_margin.*field);
    projected.*field = end == bound::low ? std::max(0.0, mean - margin) : mean + margin;
  }
  projected.calls = end == bound::low ? std::max(projected.calls, possible_calls)
                                      : std::min(projected.calls, possible_calls);
  return projected;
}

}  // namespace mkfan
