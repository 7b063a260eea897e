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

/// A session's account as of its goodbye.
struct past_session {
  pb::Session totals;
  std::uint64_t seq = 0;
  std::uint64_t last_permit = 0;
};

/// What the sessions of one worker share.
struct worker_context {
  worker_settings settings;
  call_queue calls{settings.slots};
  std::vector<effect> effects;
  /// By run. A worker that comes back goes on with its account, so a run has one for each worker.
  std::map<std::uint64_t, past_session> past_sessions;
  instant now{0};
  std::uint64_t last_job = 0;
  std::uint64_t tasks_done = 0;
};

}  // namespace mkfan::working
