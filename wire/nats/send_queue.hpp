#pragma once

#include <atomic>
#include <chrono>
#include <functional>

#include "base/os/thread_pool.hpp"

namespace mkfan {

/// Runs tasks in order on its own thread, so that their callers never wait for the network. Thread-safe.
/// Destruction runs those that are left, but drops the sends that it does not reach within a second.
class send_queue {
public:
  using task = std::function<void()>;

  /// A send that has waited for longer than `stale_after` is dropped.
  explicit send_queue(std::chrono::seconds stale_after);
  ~send_queue();

  /// A task that holds a message of `bytes`. False, and dropped, if the queue is full.
  bool offer(std::size_t bytes, task send);
  /// A task that is never dropped.
  void post(task work);

private:
  using clock = std::chrono::steady_clock;

  std::chrono::seconds stale_after_;
  std::atomic<std::size_t> bytes_ = 0;
  std::atomic<clock::time_point> last_send_ = clock::time_point::max();
  thread_pool thread_{"nats-send", 1};
};

}  // namespace mkfan
