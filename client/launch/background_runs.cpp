#include "client/launch/background_runs.hpp"

#include "base/os/thread.hpp"

namespace mkfan {

background_runs::background_runs(run_store store, listener told)
    : store_{std::move(store)}, listener_{std::move(told)}, thread_{start_thread("background-runs", [this] {
        serve();
      })} {}

background_runs::~background_runs() {
  interrupt();
  {
    const std::lock_guard lock{wake_mutex_};
    closing_ = true;
  }
  wake();
  thread_.join();
}

void background_runs::add(launched_run run) {
  if (!run.is_driven_here() || store_.open(run.id).head().ended()) {
    return;
  }
  const std::lock_guard lock{runs_mutex_};
  followed_run& added = runs_.emplace_back(store_, std::move(run), [this] { wake(); });
  if (interrupted_) {
    added.interrupt();
  }
}

void background_runs::interrupt() {
  const std::lock_guard lock{runs_mutex_};
  interrupted_ = true;
  for (followed_run& each : runs_) {
    each.interrupt();
  }
}

bool background_runs::empty() const {
  const std::lock_guard lock{runs_mutex_};
  return runs_.empty();
}

void background_runs::wake() {
  const std::lock_guard lock{wake_mutex_};
  has_news_ = true;
  woken_.notify_one();
}

void background_runs::serve() {
  for (bool is_over = false; !is_over;) {
    std::unique_lock waiting{wake_mutex_};
    woken_.wait(waiting, [this] { return std::exchange(has_news_, false); });
    const bool is_closing = closing_;
    waiting.unlock();

    const std::lock_guard lock{runs_mutex_};
    runs_.remove_if([this](followed_run& each) { return finish(each); });
    is_over = is_closing && runs_.empty();
  }
}

bool background_runs::finish(followed_run& run) const {
  try {
    if (!run.has_ended()) {
      return false;
    }
    run_reader reader = run.ended();
    listener_.on_end(reader);
  } catch (const std::exception& cause) {
    listener_.on_error(run.id(), cause);
  }
  return true;
}

}  // namespace mkfan
