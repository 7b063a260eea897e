#include "wire/nats/send_queue.hpp"

#include <spdlog/spdlog.h>

#include "wire/nats/fragments.hpp"

namespace mkfan {
namespace {

constexpr std::size_t bytes_per_task = 256;  // So that the count of tasks is bounded too.
constexpr std::size_t most_bytes = largest_message + bytes_per_task;
constexpr std::chrono::seconds closing_time{1};

}  // namespace

send_queue::send_queue(std::chrono::seconds stale_after) : stale_after_{stale_after} {
  thread_.start();
}

send_queue::~send_queue() {
  last_send_ = clock::now() + closing_time;
  thread_.finish();
}

bool send_queue::offer(std::size_t bytes, task send) {
  bytes += bytes_per_task;
  std::size_t queued = bytes_;
  do {
    if (queued + bytes > most_bytes) {
      return false;
    }
  } while (!bytes_.compare_exchange_weak(queued, queued + bytes));
  post([this, bytes, send = std::move(send), expires = clock::now() + stale_after_] {
    bytes_ -= bytes;
    if (clock::now() <= std::min(expires, last_send_.load())) {
      send();
    }
  });
  return true;
}

void send_queue::post(task work) {
  thread_.post([work = std::move(work)](const std::stop_token& /*finishing*/) {
    try {
      work();
    } catch (const std::exception& error) {
      spdlog::error("{}", error.what());
    }
  });
}

}  // namespace mkfan
