#include "workers/http/shard.hpp"

#include <sys/epoll.h>

#include "base/assert.hpp"

namespace mkfan {

http_shard::http_shard(context shared, std::size_t number) : shared_{shared}, number_{number} {
  MKFAN_ASSERT(multi_ != nullptr);
  curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS, static_cast<long>(capacity));
  curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, set_watch);
  curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, set_timer);
  curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
}

http_shard::~http_shard() {
  for (const http_transfer& transfer : transfers_) {
    curl_multi_remove_handle(multi_, transfer.handle());
  }
  curl_multi_cleanup(multi_);
}

void http_shard::start(http_request request) {
  if (idle_.empty()) {
    idle_.push_back(&transfers_.emplace_back(shared_.endpoint, shared_.poller, shared_.caches));
  }
  http_transfer& transfer = *idle_.back();
  idle_.pop_back();
  transfer.begin(std::move(request));
  const CURLMcode added = curl_multi_add_handle(multi_, transfer.handle());
  MKFAN_ASSERT(added == CURLM_OK);
}

void http_shard::on_ready(int fd, std::uint32_t events) {
  // An error counts as readable: a reply may have arrived ahead of the reset.
  const bool readable = (events & (EPOLLIN | EPOLLERR | EPOLLHUP)) != 0;
  const bool writable = (events & EPOLLOUT) != 0;
  advance(fd, (readable ? CURL_CSELECT_IN : 0) | (writable ? CURL_CSELECT_OUT : 0));
}

void http_shard::on_timer() {
  timer_ = clock::time_point::max();
  advance(CURL_SOCKET_TIMEOUT, 0);
}

void http_shard::advance(curl_socket_t fd, int events) {
  int count = 0;
  curl_multi_socket_action(multi_, fd, events, &count);
  while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
    http_transfer& transfer = http_transfer::owner_of(message->easy_handle);
    const CURLcode outcome = message->data.result;
    curl_multi_remove_handle(multi_, transfer.handle());
    idle_.push_back(&transfer);
    if (!shared_.stopping) {
      transfer.finish(outcome);
    }
  }
}

int http_shard::set_watch(CURL*, curl_socket_t fd, int what, void* self, void*) {
  const auto& shard = *static_cast<http_shard*>(self);
  if (what == CURL_POLL_REMOVE || what == CURL_POLL_NONE) {
    shard.shared_.poller.forget(fd);
  } else {
    const std::uint32_t in = (what & CURL_POLL_IN) != 0 ? EPOLLIN : 0U;
    const std::uint32_t out = (what & CURL_POLL_OUT) != 0 ? EPOLLOUT : 0U;
    shard.shared_.poller.watch(fd, shard.number_, in | out);
  }
  return 0;
}

int http_shard::set_timer(CURLM*, long milliseconds, void* self) {
  static_cast<http_shard*>(self)->timer_ =
      milliseconds < 0 ? clock::time_point::max() : clock::now() + std::chrono::milliseconds{milliseconds};
  return 0;
}

}  // namespace mkfan
