#pragma once

#include "actors/worker/call_queue.hpp"
#include "runtime/schedule/heard_clock.hpp"

namespace mkfan::working {

struct worker_settings {
  std::string node;  ///< Unique to this process.
  std::string name;
  std::size_t slots = 0;
  duration lease = default_lease;
  /// Fence nonces come from it, so outside tests it must be unpredictable.
  std::function<std::uint64_t()> random;
};

/// Where a shift stood when it said goodbye.
struct past_shift {
  pb::Shift totals;
  std::uint64_t seq = 0;
  std::uint64_t last_permit = 0;
};

/// What the shifts of one worker share.
struct workshop {
  worker_settings settings;
  call_queue calls{settings.slots};
  std::vector<effect> effects;
  /// By run. A worker that comes back goes on with its account, so a run has one for each worker.
  std::map<std::uint64_t, past_shift> past_shifts;
  instant now{0};
  std::uint64_t last_job = 0;
  std::uint64_t tasks_done = 0;
};

}  // namespace mkfan::working
