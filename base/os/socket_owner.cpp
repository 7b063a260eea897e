// sock_diag(7) describes the exchange.
#include "base/os/socket_owner.hpp"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <sys/socket.h>

#include "base/os/descriptor.hpp"

namespace mkfan {

std::optional<uid_t> socket_owner(const tcp_end& end, const tcp_end& other) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{};
  request.header = {
      .nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST};
  const int family = end.address.find(':') != std::string::npos ? AF_INET6 : AF_INET;
  request.body.sdiag_family = static_cast<std::uint8_t>(family);
  request.body.sdiag_protocol = IPPROTO_TCP;
  inet_diag_sockid& wanted = request.body.id;
  wanted.idiag_sport = htons(static_cast<std::uint16_t>(end.port));
  wanted.idiag_dport = htons(static_cast<std::uint16_t>(other.port));
  wanted.idiag_cookie[0] = wanted.idiag_cookie[1] = INET_DIAG_NOCOOKIE;

  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } reply{};
  const descriptor kernel{socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG)};
  const bool is_found = inet_pton(family, end.address.c_str(), &wanted.idiag_src) == 1 &&
                        inet_pton(family, other.address.c_str(), &wanted.idiag_dst) == 1 &&
                        send(kernel.get(), &request, sizeof request, 0) == sizeof request &&
                        recv(kernel.get(), &reply, sizeof reply, 0) == sizeof reply &&
                        reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
  // A socket that has been closed lingers with no inode, and reads as root's. For one that is gone, the
  // kernel gives whichever listens on its port.
  const bool is_open = reply.body.idiag_inode != 0 && reply.body.id.idiag_dport == wanted.idiag_dport;
  return is_found && is_open ? std::optional{reply.body.idiag_uid} : std::nullopt;
}

}  // namespace mkfan
