#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace mkfan {

/// Threads for calls to the stores, which block. One is there from the start, so that a paid reply can
/// always be stored. More start as they are needed, if the system has them.
class io_pool {
public:
  using failure_handler = std::function<void(const std::string& what)>;

  /// @throws std::system_error when not even one thread can be started.
  explicit io_pool(std::size_t most_threads);
  ~io_pool() { finish(); }

  /// `work` is repeated for as long as the store is unavailable. Any other error goes to `failed`, or
  /// without one, to the log.
  void post(std::function<void()> work, failure_handler failed = {});
  /// Gives what is queued one more try, and ends the threads.
  void finish();

private:
  struct job {
    std::function<void()> work;
    failure_handler failed;
  };

  void serve();
  void perform(const job& next);

  std::size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable finishing_now_;
  std::deque<job> queue_;
  std::vector<std::thread> threads_;
  std::size_t idle_ = 0;
  bool finishing_ = false;
};

}  // namespace mkfan
