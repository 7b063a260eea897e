#pragma once

#include <cstdint>
#include <optional>

#include "base/time.hpp"

namespace mkfan {

/// A clerk creates a batch only this soon after it asked to. A successor that has waited longer, and finds
/// none, so knows that none is coming.
inline constexpr duration time_to_create = std::chrono::seconds{5};

/// Each may have taken a day. The call then goes live, where the retry policy decides.
inline constexpr std::uint32_t most_failed_lines = 3;

/// A provider has turned a batch away for the input tokens that it has queued. The run's are estimates.
struct queue_refusal {
  std::int64_t stated = 0;  ///< The provider's limit, or 0 if it names none.
  std::optional<std::int64_t> assumed;
  std::int64_t refused = 0;
  std::int64_t queued = 0;  ///< In the run's other batches.
};

/// How many tokens to queue from now on. Other users may have filled the queue, so it falls only so far.
[[nodiscard]] std::int64_t queue_limit_after(const queue_refusal& refusal);

}  // namespace mkfan
