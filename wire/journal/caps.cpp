#include "wire/journal/caps.hpp"

namespace mkfan {

cost_cap cap_of(const pb::Limits& limits) {
  return {limits.has_max_tokens() ? std::optional{limits.max_tokens()} : std::nullopt,
          limits.has_max_nano_usd() ? std::optional{limits.max_nano_usd()} : std::nullopt};
}

std::optional<std::uint64_t> exceeded_failure_limit(const run_state& run, const open_group& group,
                                                    const pb::Limits& limits) {
  if (limits.has_max_failures() && run.failures() > limits.max_failures()) {
    return limits.max_failures();
  }
  const pb::Group& header = group.header();
  const double hundredfold = limits.max_failure_percent() * static_cast<double>(header.width());
  if (limits.has_max_failure_percent() && header.kind() == pb::FAN_OUT && !header.in_branch() &&
      static_cast<double>(header.tally().failures()) * 100 > hundredfold) {
    return static_cast<std::uint64_t>(hundredfold / 100);
  }
  return std::nullopt;
}

}  // namespace mkfan
