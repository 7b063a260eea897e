#pragma once

#include <caf/actor_clock.hpp>
#include <caf/actor_system.hpp>

#include "actors/node/content_fetcher.hpp"
#include "actors/node/work_observer.hpp"
#include "base/os/clock.hpp"

namespace mkfan {

/// What the actors of one node share. It outlives them.
struct node_context {
  /// By the scheduler's clock, so that time and alarms agree when that is a virtual one.
  [[nodiscard]] instant now() const { return clock_offset + scheduler_time(); }
  [[nodiscard]] duration scheduler_time() const {
    return std::chrono::duration_cast<duration>(system.clock().now().time_since_epoch());
  }

  caf::actor_system& system;
  port_set ports;
  std::shared_ptr<work_observer> observer;  ///< Usually null.
  io_queue& journal_io;  ///< Apart, so that no flood of reads delays a paid reply on its way to the store.
  io_queue& content_io;
  io_queue& cache_io;  ///< Apart too, since the cache can be down while the runs' streams are not.
  io_queue& batch_io;  ///< For chores, which can take minutes.
  content_fetcher content{ports.blobs, content_io};
  duration clock_offset = clock_now() - scheduler_time();
};

}  // namespace mkfan
