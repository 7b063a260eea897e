#include "client/cluster/enrolment.hpp"

#include <spdlog/spdlog.h>

#include "base/os/thread.hpp"
#include "client/store/roster.hpp"
#include "wire/journal/registry.hpp"

namespace mkfan {
namespace {

/// The ping comes first because it fails sooner, and a worker that is leaving waits for this.
void attempt(const port_set& ports, const std::function<void()>& write) {
  try {
    ports.messages->ping();
    write();
  } catch (const store_error& cause) {
    spdlog::debug("cannot update the list of workers: {}", cause.what());
  }
}

}  // namespace

enrolment::enrolment(port_set ports, worker_status worker)
    : ports_{std::move(ports)}, worker_{std::move(worker)}, thread_{start_thread("enrolment", [this] {
        keep_up();
      })} {}

enrolment::~enrolment() {
  {
    const std::lock_guard lock{mutex_};
    has_left_ = true;
  }
  left_.notify_all();
  finish_thread(thread_);
}

void enrolment::keep_up() {
  for (bool has_left = false; !has_left;) {
    attempt(ports_, [&] { enrol(*ports_.keys, worker_); });
    std::unique_lock lock{mutex_};
    has_left = left_.wait_for(lock, enrolment_interval, [&] { return has_left_; });
  }
  attempt(ports_, [&] { registry::forget_worker(*ports_.keys, worker_.node); });
}

}  // namespace mkfan
