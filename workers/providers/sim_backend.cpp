#include <condition_variable>
#include <map>
#include <mutex>

#include "base/os/lazy_thread.hpp"
#include "workers/providers/sim.hpp"

namespace mkfan {
namespace {

/// Holds each reply until it is due.
class delay_line {
public:
  void add(std::chrono::milliseconds delay, call_result result, call_handler done) {
    // Whole milliseconds, so that one wake-up delivers many replies.
    const auto due = std::chrono::ceil<std::chrono::milliseconds>(clock::now() + delay);
    const std::lock_guard lock{mutex_};
    const auto added = waiting_.emplace(due, delivery{std::move(result), std::move(done)});
    if (added == waiting_.begin()) {
      changed_.notify_one();
    }
  }

  void stop() {
    const std::lock_guard lock{mutex_};
    stopping_ = true;
    changed_.notify_one();
  }

  void run() {
    while (std::optional<delivery> next = wait_for_next()) {
      next->done(std::move(next->result));
    }
  }

private:
  using clock = std::chrono::steady_clock;

  struct delivery {
    call_result result;
    call_handler done;
  };

  std::optional<delivery> wait_for_next() {
    std::unique_lock lock{mutex_};
    while (!stopping_) {
      if (waiting_.empty()) {
        changed_.wait(lock);
      } else if (const clock::time_point due = waiting_.begin()->first; due > clock::now()) {
        changed_.wait_until(lock, due);
      } else {
        return std::move(waiting_.extract(waiting_.begin()).mapped());
      }
    }
    return std::nullopt;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::multimap<clock::time_point, delivery> waiting_;
  bool stopping_ = false;
};

class sim_backend final : public model_backend {
public:
  explicit sim_backend(provider_config provider) : provider_{std::move(provider)} {}
  ~sim_backend() override { replies_->stop(); }

  void start(const model_call& call, std::chrono::milliseconds deadline, call_handler done) override {
    call_result result = simulate_reply(provider_, call);
    if (provider_.latency.count() == 0) {
      return done(std::move(result));
    }
    if (deadline < provider_.latency) {
      result = {
          .status = call_status::transient, .text = "no reply within the deadline", .model = result.model};
    }
    if (!thread_.ensure_started()) {
      return done({.status = call_status::transient,
                   .text = out_of_threads,
                   .model = result.model,
                   .delivered = delivery::not_sent});
    }
    replies_->add(std::min(deadline, provider_.latency), std::move(result), std::move(done));
  }

private:
  const provider_config provider_;
  const std::shared_ptr<delay_line> replies_ = std::make_shared<delay_line>();
  lazy_thread thread_{"sim", [replies = replies_] { replies->run(); }};
};

}  // namespace

std::shared_ptr<model_backend> make_sim_backend(provider_config provider) {
  return std::make_shared<sim_backend>(std::move(provider));
}

}  // namespace mkfan
