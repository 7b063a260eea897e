#pragma once

#include <mutex>

#include "base/os/thread.hpp"

namespace mkfan {

/// A thread that starts on first use. Destruction is `finish_thread`, so tell the work to end first.
class lazy_thread {
public:
  lazy_thread(const char* name, std::function<void()> work) : name_{name}, work_{std::move(work)} {}
  ~lazy_thread() { finish_thread(thread_); }

  /// Thread-safe. False when the system has no thread to give; a later call tries again.
  [[nodiscard]] bool ensure_started() {
    const std::lock_guard lock{mutex_};
    if (!thread_.joinable()) {
      thread_ = try_start_thread(name_, work_);
    }
    return thread_.joinable();
  }

private:
  const char* name_;
  std::function<void()> work_;
  std::mutex mutex_;
  std::thread thread_;
};

}  // namespace mkfan
