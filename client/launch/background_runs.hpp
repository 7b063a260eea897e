#pragma once

#include <list>
#include <thread>

#include "client/launch/followed_run.hpp"

namespace mkfan {

/// Drives local runs that nobody waits for, as a server does. Thread-safe.
class background_runs {
public:
  /// Both run on the thread of this class. The run's lock is still held.
  struct listener {
    std::function<void(run_reader& ended)> on_end;
    std::function<void(const std::string& run, const std::exception& cause)> on_error;
  };

  background_runs(run_store store, listener told);
  /// Does `interrupt`, and waits for the runs to stop.
  ~background_runs();

  /// Does nothing for a run that is not for this process to drive.
  void add(launched_run run);
  /// Suspends each run, and any that is added from now on.
  void interrupt();
  [[nodiscard]] bool empty() const;

private:
  void serve();
  void wake();
  [[nodiscard]] bool finish(followed_run& run) const;

  run_store store_;
  listener listener_;
  mutable std::mutex runs_mutex_;
  bool interrupted_ = false;
  std::mutex wake_mutex_;  ///< Apart, because a run's threads wake this one while it ends that run.
  std::condition_variable woken_;
  bool has_news_ = false;
  bool closing_ = false;
  std::list<followed_run> runs_;
  std::thread thread_;
};

}  // namespace mkfan
