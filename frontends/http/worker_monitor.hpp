#pragma once

#include "client/store/workers.hpp"
#include "frontends/http/call_meter.hpp"

namespace mkfan::serving {

/// A worker's /metrics, /healthz and /readyz. The worker is ready while its own announcements come back
/// from the cluster, and it is not draining.
class worker_monitor {
public:
  /// @throws input_error when it cannot listen on `address`.
  explicit worker_monitor(const std::string& address);

  [[nodiscard]] call_observer call_counter() const { return counted_by(meter_); }
  /// Thread-safe.
  void hear(const worker_status& echo);

private:
  [[nodiscard]] web_reply answer(const web_request& request);

  std::shared_ptr<call_meter> meter_ = std::make_shared<call_meter>();
  std::mutex mutex_;
  worker_status status_;
  std::chrono::steady_clock::time_point heard_until_;
  http_server server_;
};

}  // namespace mkfan::serving
