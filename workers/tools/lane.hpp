#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>
#include <thread>
#include <vector>

#include "workers/backend.hpp"

namespace mkfan {

/// Runs blocking work in order of arrival, `width` at a time, on threads started as they are needed.
/// When the system has no more, it goes on with a third of those it has, until it is next idle. With none,
/// the work fails unstarted.
/// The queue is as long as the caller's window of calls in flight.
class lane {
public:
  using work = std::function<call_result(std::stop_token)>;

  explicit lane(std::size_t width);
  lane(const lane&) = delete;
  lane& operator=(const lane&) = delete;
  /// Abandons, and waits for the threads. A handler may destroy the lane that is calling it.
  ~lane();

  /// Thread-safe. @pre `perform` throws nothing.
  void push(work perform, call_handler done);
  /// Asks running work to stop. No further work starts, and no further handler is called.
  void abandon();

private:
  struct queue;

  /// @pre The queue's mutex is held.
  void add_thread();

  std::size_t width_;
  std::shared_ptr<queue> queue_;
  std::vector<std::thread> threads_;  ///< Guarded by the queue's mutex.
};

}  // namespace mkfan
