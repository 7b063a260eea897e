#include "base/os/thread_pool.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <utility>
#include <vector>

#include "base/os/thread.hpp"

namespace mkfan {

/// The threads share it, so that one of them can outlive the pool.
class thread_pool::queue : public std::enable_shared_from_this<queue> {
public:
  queue(const char* name, std::size_t width) : name_{name}, width_{width}, allowed_{width} {}

  void start() {
    const std::lock_guard lock{mutex_};
    add_thread();
  }

  bool post(job work) {
    std::unique_lock lock{mutex_};
    if (unfinished_ == 0) {
      allowed_ = width_;
    }
    if (phase_ == phase::open && unfinished_ >= serving_ && serving_ < allowed_) {
      grow();
    }
    if (serving_ == 0 || phase_ == phase::abandoned) {
      return false;
    }
    jobs_.push_back(std::move(work));
    ++unfinished_;
    lock.unlock();
    changed_.notify_one();
    return true;
  }

  void finish() { close(phase::finishing); }
  void abandon() { close(phase::abandoned); }

  /// @pre It is closed, so no thread is added.
  void join() {
    for (std::thread& each : std::exchange(threads_, {})) {
      finish_thread(each);
    }
  }

private:
  enum class phase { open, finishing, abandoned };

  void close(phase next) {
    {
      const std::lock_guard lock{mutex_};
      phase_ = std::max(phase_, next);
    }
    changed_.notify_all();
    stop_.request_stop();
  }

  void serve() {
    const std::stop_token stop = stop_.get_token();
    std::unique_lock lock{mutex_};
    while (job next = take(lock)) {
      lock.unlock();
      std::exchange(next, nullptr)(stop);  // What it holds is destroyed outside the lock too.
      lock.lock();
      --unfinished_;
    }
    --serving_;
    retired_.push_back(std::this_thread::get_id());
  }

  /// Empty when this thread is to end.
  job take(std::unique_lock<std::mutex>& lock) {
    changed_.wait(lock, [this] { return !jobs_.empty() || phase_ != phase::open || serving_ > allowed_; });
    if (jobs_.empty() || phase_ == phase::abandoned || serving_ > allowed_) {
      return nullptr;
    }
    job next = std::move(jobs_.front());
    jobs_.pop_front();
    return next;
  }

  void add_thread() {
    threads_.push_back(start_thread(name_, [self = shared_from_this()] { self->serve(); }));
    ++serving_;
  }

  void grow() {
    for (const std::thread::id id : std::exchange(retired_, {})) {
      const auto ended = std::ranges::find(threads_, id, &std::thread::get_id);
      ended->detach();  // It has no work left, and shares the queue.
      threads_.erase(ended);
    }
    try {
      add_thread();
    } catch (const std::system_error&) {
      // One limit counts threads and processes, so a pool that kept all it had could start no command.
      allowed_ = std::max<std::size_t>(1, serving_ / 3);
      changed_.notify_all();
    }
  }

  const char* name_;
  std::size_t width_;
  std::stop_source stop_;
  std::mutex mutex_;
  std::condition_variable changed_;
  phase phase_ = phase::open;
  std::deque<job> jobs_;
  std::size_t unfinished_ = 0;  ///< Jobs that are queued or running.
  std::size_t serving_ = 0;     ///< Threads that have not retired.
  std::size_t allowed_;         ///< The width, or less while the system is short of threads.
  std::vector<std::thread> threads_;
  std::vector<std::thread::id> retired_;
};

thread_pool::thread_pool(const char* name, std::size_t width)
    : queue_{std::make_shared<queue>(name, width)} {}

thread_pool::~thread_pool() {
  queue_->abandon();
  queue_->join();
}

void thread_pool::start() {
  queue_->start();
}

bool thread_pool::post(job work) {
  return queue_->post(std::move(work));
}

void thread_pool::finish() {
  queue_->finish();
  queue_->join();
}

void thread_pool::abandon() {
  queue_->abandon();
}

bool sleep_unless_stopped(std::chrono::milliseconds span, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_for(lock, stop, span, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace mkfan
