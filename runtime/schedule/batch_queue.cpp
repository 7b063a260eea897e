#include "runtime/schedule/batch_queue.hpp"

#include <algorithm>

namespace mkfan {

std::int64_t queue_limit_after(const queue_refusal& refusal) {
  constexpr std::int64_t least_unstated = 1000;
  const std::int64_t tried = refusal.queued + refusal.refused;
  const std::int64_t lower =
      refusal.stated > 0 ? std::clamp(tried / 4 * 3, refusal.stated / 4, refusal.stated - refusal.stated / 10)
                         : std::max({refusal.queued, tried / 2, least_unstated});
  return std::max<std::int64_t>(1, std::min(lower, refusal.assumed.value_or(lower)));
}

}  // namespace mkfan
