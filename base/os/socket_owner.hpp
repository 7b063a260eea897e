#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

namespace mkfan {

struct tcp_end {
  std::string address;  ///< IPv4 or IPv6, in numbers.
  int port = 0;
};

/// The user whose socket on this computer is at `end`, and connected to `other`. Nothing if no process has
/// such a socket open, or the kernel does not say.
[[nodiscard]] std::optional<uid_t> socket_owner(const tcp_end& end, const tcp_end& other);

}  // namespace mkfan
