#pragma once

#include "actors/node/io_queue.hpp"
#include "base/os/thread_pool.hpp"

namespace mkfan {

/// Threads for calls to the stores. One is there from the start, so that a paid reply can always be stored.
class io_pool final : public io_queue {
public:
  /// @throws std::system_error when not even one thread can be started.
  explicit io_pool(std::size_t most_threads);
  ~io_pool() override { finish(); }

  void post(std::function<void()> work, failure_handler failed) override;
  /// Gives what is queued one more try, and ends the threads.
  void finish() { threads_.finish(); }

private:
  void perform(const std::function<void()>& work, const failure_handler& failed,
               const std::stop_token& finishing);

  thread_pool threads_;
};

}  // namespace mkfan
