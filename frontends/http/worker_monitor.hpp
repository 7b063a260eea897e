#pragma once

#include "frontends/http/call_meter.hpp"
#include "wire/ports/ports.hpp"
#include "wire/proto/messages.pb.h"

namespace mkfan::serving {

/// A worker's /metrics, /healthz and /readyz. The worker is ready while its own announcements come back
/// from the cluster, and it is not draining.
class worker_monitor {
public:
  /// @throws input_error when it cannot listen on `address`.
  worker_monitor(const std::string& address, std::string worker_name);

  [[nodiscard]] std::shared_ptr<backend_factory> meter(std::shared_ptr<backend_factory> backends) const {
    return metered(std::move(backends), meter_);
  }
  /// Hears the worker for as long as the result lives, which must not be longer than this does.
  [[nodiscard]] transport::subscription listen_to(transport& messages);

private:
  [[nodiscard]] web_reply answer(const web_request& request);

  std::string name_;
  std::shared_ptr<call_meter> meter_ = std::make_shared<call_meter>();
  std::mutex mutex_;
  pb::Presence presence_;
  std::chrono::steady_clock::time_point heard_until_;
  http_server server_;
};

}  // namespace mkfan::serving
