#pragma once

#include <mutex>

#include "base/time.hpp"
#include "client/store/workers.hpp"

namespace mkfan {

/// How often a worker renews its entry in the registry.
inline constexpr duration enrolment_interval = std::chrono::seconds{2};

/// What a worker keeps in the registry from when it joins until it leaves. One that dies leaves it behind.
void enrol(key_value& keys, const worker_status& worker);

/// The workers that have joined a cluster and not left. One is lost when its entry is overdue and it does not
/// answer a roll call. So a healthy cluster takes no roll call, and neither a clock that is off nor a slow
/// answer can lose a worker alone. Thread-safe.
class roster {
public:
  /// At most half a second old. It waits for a roll call when a worker is newly lost, and otherwise seldom.
  [[nodiscard]] std::vector<worker_status> read(const run_store& store);

private:
  [[nodiscard]] bool is_lost(const run_store& store, const worker_status& worker, instant began);
  /// The answers to a roll call that is no older than `since`.
  const std::vector<worker_status>& roll_call(const run_store& store, instant since);

  std::mutex mutex_;
  instant read_at_{0};
  std::vector<worker_status> workers_;
  instant called_at_{0};
  std::vector<worker_status> answers_;
};

}  // namespace mkfan
