#include "workers/tools/lane.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "base/os/thread.hpp"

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
  std::size_t serving = 0;  ///< Threads that have not retired.
  std::size_t allowed = 0;  ///< The lane's width, or less while the system is short of threads.
  std::vector<std::thread::id> retired;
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
    filled.wait(lock, abandoned, [this] { return !jobs.empty() || serving > allowed; });
    if (abandoned.stop_requested() || serving > allowed) {
      --serving;
      retired.push_back(std::this_thread::get_id());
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
  if (queue_->unfinished == 0) {
    queue_->allowed = width_;
  }
  if (queue_->unfinished >= queue_->serving && queue_->serving < queue_->allowed) {
    add_thread();
  }
  if (queue_->serving == 0) {
    lock.unlock();
    return done({.status = call_status::transient, .text = out_of_threads, .delivered = delivery::not_sent});
  }
  queue_->jobs.push_back({std::move(perform), std::move(done)});
  ++queue_->unfinished;
  queue_->filled.notify_one();
}

void lane::add_thread() {
  for (const std::thread::id id : std::exchange(queue_->retired, {})) {
    const auto ended = std::ranges::find(threads_, id, &std::thread::get_id);
    ended->detach();  // It has no work left, and shares the queue.
    threads_.erase(ended);
  }
  if (std::thread added = try_start_thread("tool", [jobs = queue_] { jobs->serve(); }); added.joinable()) {
    threads_.push_back(std::move(added));
    ++queue_->serving;
    return;
  }
  // One limit counts threads and processes, so a lane that kept all it had could start no command.
  queue_->allowed = std::max<std::size_t>(1, queue_->serving / 3);
  queue_->filled.notify_all();
}

void lane::abandon() {
  queue_->stop.request_stop();
}

}  // namespace mkfan
