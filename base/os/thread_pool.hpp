#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>

namespace mkfan {

/// Runs blocking jobs in order of arrival, `width` at a time, on threads that start as they are needed. When
/// the system has no more, it goes on with a third of those it has, until it is next idle. The queue has no
/// bound: callers keep one.
class thread_pool {
public:
  /// The token is set once the pool is finishing or abandoned. @pre It throws nothing.
  using job = std::function<void(const std::stop_token&)>;

  /// @pre `name` is a literal of at most 15 characters.
  thread_pool(const char* name, std::size_t width);
  thread_pool(const thread_pool&) = delete;
  thread_pool& operator=(const thread_pool&) = delete;
  /// Abandons, and waits for the threads. A job may destroy the pool that is running it.
  ~thread_pool();

  /// Starts the first thread now, so that no `post` fails for want of one.
  /// @throws std::system_error
  void start();
  /// Thread-safe. False, and the job is dropped, when there is no thread to run it.
  bool post(job work);
  /// Runs the jobs that are left, and waits for the threads.
  void finish();
  /// Thread-safe. No further job starts.
  void abandon();

private:
  class queue;

  std::shared_ptr<queue> queue_;
};

/// For a job that must wait. False, at once, when the token is set.
[[nodiscard]] bool sleep_unless_stopped(std::chrono::milliseconds span, const std::stop_token& stop);

}  // namespace mkfan
