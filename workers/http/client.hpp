#pragma once

#include <cstddef>
#include <memory>

#include "base/os/lazy_thread.hpp"
#include "workers/http/message.hpp"

namespace mkfan {

/// How many calls this process can hold in flight. Each takes a descriptor, so the first call raises
/// the soft limit on open files to the hard one (`ulimit -Hn`); a few are set aside for other uses.
[[nodiscard]] std::size_t connection_capacity();

/// Posts to one endpoint, any number of requests at once, from one thread that starts on first use.
/// A request starts at once and is sent at most once: bounding and retrying are the caller's.
/// Certificates are verified and redirects are not followed. Destruction abandons the requests in flight.
class http_client {
public:
  /// @throws std::system_error when there is no descriptor left.
  explicit http_client(http_endpoint endpoint);
  ~http_client();

  /// Thread-safe, and returns at once. When its thread cannot start, the request fails before this returns.
  void post(http_request request);

private:
  class event_loop;

  std::shared_ptr<event_loop> loop_;
  lazy_thread thread_;
};

}  // namespace mkfan
