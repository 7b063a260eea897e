#pragma once

#include <list>

#include "client/launch/followed_run.hpp"

namespace mkfan::serving {

/// The local runs that this process drives. Thread-safe.
class driven_runs {
public:
  /// `on_end` is a hint that `reap` has work. It runs on any thread, and must not block.
  driven_runs(run_store store, std::function<void()> on_end)
      : store_{std::move(store)}, on_end_{std::move(on_end)} {}

  /// Does nothing for a run that a cluster or another process drives, or that has nothing left to do.
  void drive(launched_run run);
  /// Writes the files of the runs that have ended, and lets go of them. Returns how many go on.
  std::size_t reap();
  /// Suspends each run, once its calls in flight have landed.
  void interrupt();

private:
  struct driven {
    std::string id;
    std::unique_ptr<driver> running;
  };

  [[nodiscard]] bool finish(driven& run) const;

  run_store store_;
  std::function<void()> on_end_;
  std::mutex mutex_;
  std::list<driven> runs_;
};

}  // namespace mkfan::serving
