#include "actors/node/io_pool.hpp"

#include <spdlog/spdlog.h>

#include "base/os/thread.hpp"
#include "wire/ports/ports.hpp"

namespace mkfan {
namespace {

constexpr std::chrono::milliseconds retry_wait{200};

}  // namespace

io_pool::io_pool(std::size_t most_threads) : most_threads_{most_threads} {
  threads_.push_back(start_thread("mkfan-store", [this] { serve(); }));
}

void io_pool::post(std::function<void()> work, failure_handler failed) {
  {
    const std::lock_guard lock{mutex_};
    if (finishing_) {
      return;
    }
    queue_.push_back({std::move(work), std::move(failed)});
    if (idle_ < queue_.size() && threads_.size() < most_threads_) {
      if (std::thread added = try_start_thread("mkfan-store", [this] { serve(); }); added.joinable()) {
        threads_.push_back(std::move(added));
      }
    }
  }
  posted_.notify_one();
}

void io_pool::finish() {
  if (const std::lock_guard lock{mutex_}; std::exchange(finishing_, true)) {
    return;
  }
  posted_.notify_all();
  finishing_now_.notify_all();
  for (std::thread& each : threads_) {
    each.join();
  }
}

void io_pool::serve() {
  for (;;) {
    std::unique_lock lock{mutex_};
    ++idle_;
    posted_.wait(lock, [&] { return finishing_ || !queue_.empty(); });
    --idle_;
    if (queue_.empty()) {
      return;
    }
    const job next = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    perform(next);
  }
}

void io_pool::perform(const job& next) {
  for (;;) {
    try {
      next.work();
      return;
    } catch (const store_unavailable& cause) {
      spdlog::debug("waiting for the store: {}", cause.what());
      std::unique_lock lock{mutex_};
      if (finishing_now_.wait_for(lock, retry_wait, [&] { return finishing_; })) {
        queue_.clear();
        return;
      }
    } catch (const std::exception& cause) {
      next.failed ? next.failed(cause.what()) : spdlog::warn("{}", cause.what());
      return;
    }
  }
}

}  // namespace mkfan
