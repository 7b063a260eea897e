#pragma once

#include "runtime/schedule/cost.hpp"
#include "wire/journal/run_state.hpp"

/// A run's limits, as its owner enforces them and as a client foresees that.
namespace mkfan {

[[nodiscard]] cost_cap cap_of(const pb::Limits& limits);

/// How many failures the limits allow, if the run or this group of it has more.
[[nodiscard]] std::optional<std::uint64_t> exceeded_failure_limit(const run_state& run,
                                                                  const open_group& group,
                                                                  const pb::Limits& limits);

}  // namespace mkfan
