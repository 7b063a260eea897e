#pragma once

#include <map>
#include <unordered_map>

#include "base/os/descriptor.hpp"
#include "tests/support/fake_provider/provider.hpp"

namespace fake {

/// Serves a provider on 127.0.0.1, from one thread. A server with a thread for each connection could not
/// hold tens of thousands of calls, and would take the cores from the client being measured.
class server {
public:
  /// Throws `std::system_error` when it cannot listen.
  server(provider& served, std::uint16_t port);

  [[nodiscard]] std::uint16_t port() const { return port_; }
  [[noreturn]] void run();

private:
  using clock = std::chrono::steady_clock;
  using connection_id = std::uint64_t;  ///< Never reused, unlike a descriptor. The listener's is 0.

  struct connection {
    connection_id id = 0;
    mkfan::descriptor socket;
    std::string in;
    std::string out;
    bool waiting = false;  ///< For a delayed reply, behind which later requests queue.
    bool closing = false;  ///< Once the replies are out.
    bool hung_up = false;
  };

  struct delayed_call {
    connection_id from = 0;
    accepted_call call;
  };

  bool watch(int fd, connection_id id);
  void accept_all();
  void receive(connection& client, std::uint32_t events);
  void advance(connection& client);
  void answer(connection& client, const request& asked);
  void serve_due_calls();
  [[nodiscard]] int until_next_call_ms() const;

  provider& provider_;
  mkfan::descriptor epoll_;
  mkfan::descriptor listener_;
  std::uint16_t port_ = 0;
  bool must_accept_ = false;
  connection_id last_id_ = 0;
  std::unordered_map<connection_id, connection> connections_;
  std::multimap<clock::time_point, delayed_call> delayed_;
};

}  // namespace fake
