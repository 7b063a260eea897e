#include "tests/support/fake_provider/server.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <system_error>

namespace fake {

server::server(provider& served, std::uint16_t port)
    : provider_{served},
      epoll_{epoll_create1(0)},
      listener_{socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0)} {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int fd = listener_.get();
  const int on = 1;
  setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);  // Accepted sockets inherit it.
  if (bind(fd, generic, size) != 0 || listen(fd, UINT16_MAX) != 0 || getsockname(fd, generic, &size) != 0 ||
      !watch(fd, 0)) {
    throw std::system_error{errno, std::generic_category(), "cannot listen"};
  }
  port_ = ntohs(address.sin_port);
}

void server::run() {
  std::array<epoll_event, 512> events{};
  while (true) {
    const int count = epoll_wait(epoll_.get(), events.data(), events.size(), until_next_call_ms());
    for (int i = 0; i < count; ++i) {
      const connection_id id = events[i].data.u64;
      must_accept_ = must_accept_ || id == 0;
      if (const auto found = connections_.find(id); found != connections_.end()) {
        receive(found->second, events[i].events);
        advance(found->second);
      }
    }
    serve_due_calls();
    accept_all();
  }
}

bool server::watch(int fd, connection_id id) {
  epoll_event event{.events = EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, .data = {.u64 = id}};
  return epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, fd, &event) == 0;
}

/// When descriptors run out, the next turn of the loop tries again.
void server::accept_all() {
  while (must_accept_) {
    mkfan::descriptor accepted{accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK)};
    if (!accepted && errno != ECONNABORTED) {
      must_accept_ = errno != EAGAIN;
      return;
    }
    if (const connection_id id = ++last_id_; accepted && watch(accepted.get(), id)) {
      connections_.emplace(id, connection{id, std::move(accepted)});
    }
  }
}

void server::receive(connection& client, std::uint32_t events) {
  const bool ending = (events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR)) != 0;
  std::array<char, 64 << 10> buffer;
  for (bool more = ending || (events & EPOLLIN) != 0; more;) {
    const ssize_t count = recv(client.socket.get(), buffer.data(), buffer.size(), 0);
    if (count <= 0) {
      client.hung_up = count == 0 || errno != EAGAIN;
      return;
    }
    client.in.append(buffer.data(), count);
    more = ending || count == std::ssize(buffer);  // A short read has drained the socket.
  }
}

/// Answers the requests that have come, sends what is ready, and drops `client` if it is finished.
void server::advance(connection& client) {
  std::string_view unread = client.in;
  while (!client.waiting && !client.closing) {
    request asked;
    const reading state = take_request(unread, asked);
    if (state != reading::complete) {
      client.closing = client.hung_up || state == reading::malformed;
      break;
    }
    answer(client, asked);
  }
  client.in.erase(0, client.in.size() - unread.size());

  while (!client.out.empty()) {
    const ssize_t count = send(client.socket.get(), client.out.data(), client.out.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == EAGAIN) {
      return;
    }
    client.closing = client.closing || count < 0;
    client.out.erase(0, count < 0 ? std::string::npos : count);
  }
  if (client.closing && !client.waiting) {
    connections_.erase(connection_id{client.id});
  }
}

void server::answer(connection& client, const request& asked) {
  verdict decided = provider_.handle(asked);
  client.closing = asked.is_last || (decided.accepted ? decided.accepted->is_cut : decided.response.empty());
  if (!decided.accepted) {
    client.out += decided.response;
  } else if (const std::chrono::milliseconds delay = decided.accepted->delay; delay.count() == 0) {
    client.out += provider_.serve(*decided.accepted);
  } else {
    client.waiting = true;
    delayed_.emplace(clock::now() + delay, delayed_call{client.id, std::move(*decided.accepted)});
  }
}

void server::serve_due_calls() {
  for (const clock::time_point now = clock::now(); !delayed_.empty() && delayed_.begin()->first <= now;) {
    const delayed_call due = std::move(delayed_.extract(delayed_.begin()).mapped());
    const std::string reply = provider_.serve(due.call);
    if (const auto found = connections_.find(due.from); found != connections_.end()) {
      found->second.waiting = false;
      found->second.out += reply;
      advance(found->second);
    }
  }
}

int server::until_next_call_ms() const {
  if (delayed_.empty()) {
    return -1;
  }
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(delayed_.begin()->first - clock::now());
  return static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, 60'000));
}

}  // namespace fake
