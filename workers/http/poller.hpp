#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/os/descriptor.hpp"

namespace mkfan {

/// The sockets of every shard on one epoll descriptor. Only `wake` is thread-safe.
///
/// libcurl asks to watch a connection when a request starts and to forget it when the request ends.
/// Obeying would cost two system calls a request, so a connection stays registered until it is closed
/// or becomes ready while nobody is asking.
class socket_poller {
public:
  struct ready_socket {
    int fd = -1;
    std::size_t shard = 0;
    std::uint32_t events = 0;
  };

  /// Throws `std::system_error` when there is no descriptor left.
  socket_poller();

  /// A new connection's socket, or -1. No child process inherits it.
  [[nodiscard]] int open(int family, int type, int protocol);
  int close(int fd);

  /// `events` are epoll's.
  void watch(int fd, std::size_t shard, std::uint32_t events);
  void forget(int fd);

  /// Sleeps until a socket is ready, `wake` is called or the time is up; -1 is no limit.
  [[nodiscard]] const std::vector<ready_socket>& wait(int timeout_ms);
  void wake();

private:
  struct socket_state {
    std::size_t shard = 0;
    std::uint32_t registered = 0;
    bool wanted = false;
    bool opened_here = false;  ///< False for the resolver's sockets, which libcurl closes unannounced.
  };

  socket_state& state_of(int fd);
  void unregister(int fd);

  descriptor epoll_;
  descriptor alarm_;
  std::vector<socket_state> sockets_;  ///< By descriptor.
  std::vector<ready_socket> ready_;
};

}  // namespace mkfan
