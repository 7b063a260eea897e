#include "workers/tools/lane.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>

#include "workers/os/thread.hpp"

namespace mkfan {

struct lane::queue {
  struct job {
    work perform;
    call_handler done;
  };

  std::mutex mutex;
  std::condition_variable_any filled;
  std::deque<job> jobs;
  std::size_t unfinished = 0;
  std::stop_source stop;

  void serve() {
    const std::stop_token abandoned = stop.get_token();
    while (const std::optional<job> next = take(abandoned)) {
      call_result result = next->perform(abandoned);
      {
        const std::lock_guard lock{mutex};
        --unfinished;
      }
      if (!abandoned.stop_requested()) {
        next->done(std::move(result));
      }
    }
  }

  std::optional<job> take(const std::stop_token& abandoned) {
    std::unique_lock lock{mutex};
    filled.wait(lock, abandoned, [this] { return !jobs.empty(); });
    if (abandoned.stop_requested()) {
      return std::nullopt;
    }
    std::optional<job> next{std::move(jobs.front())};
    jobs.pop_front();
    return next;
  }
};

lane::lane(std::size_t width) : width_{width}, queue_{std::make_shared<queue>()} {}

lane::~lane() {
  abandon();
  for (std::thread& thread : threads_) {
    finish_thread(thread);
  }
}

void lane::push(work perform, call_handler done) {
  std::unique_lock lock{queue_->mutex};
  if (queue_->unfinished >= threads_.size() && threads_.size() < width_) {
    if (std::thread added = try_start_thread("tool", [jobs = queue_] { jobs->serve(); }); added.joinable()) {
      threads_.push_back(std::move(added));
    }
  }
  if (threads_.empty()) {
    lock.unlock();
    return done({.status = call_status::transient, .text = out_of_threads, .delivered = delivery::not_sent});
  }
  queue_->jobs.push_back({std::move(perform), std::move(done)});
  ++queue_->unfinished;
  queue_->filled.notify_one();
}

void lane::abandon() {
  queue_->stop.request_stop();
}

}  // namespace mkfan
