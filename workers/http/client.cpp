#include "workers/http/client.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <span>

#include "base/assert.hpp"
#include "base/os/inbox.hpp"
#include "workers/http/shard.hpp"

namespace mkfan {
namespace {

using shared_caches = std::unique_ptr<CURLSH, decltype(&curl_share_cleanup)>;

/// Name lookups and TLS sessions, for all the shards of one thread.
shared_caches make_caches() {
  static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  MKFAN_ASSERT(initialised == CURLE_OK);
  shared_caches caches{curl_share_init(), curl_share_cleanup};
  curl_share_setopt(caches.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_DNS);
  curl_share_setopt(caches.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
  return caches;
}

std::size_t raise_descriptor_limit() {
  constexpr rlim_t enough = 1 << 20;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const rlimit raised{std::max(files.rlim_cur, std::min(files.rlim_max, enough)), files.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : files.rlim_cur;
}

}  // namespace

std::size_t connection_capacity() {
  constexpr std::size_t set_aside = 256;  // For the store, NATS, tools and files.
  static const std::size_t limit = raise_descriptor_limit();
  return limit - std::min(set_aside, limit / 2);
}

class http_client::event_loop {
public:
  explicit event_loop(http_endpoint endpoint) : endpoint_{std::move(endpoint)} {}

  void post(http_request request) { inbox_.push(std::move(request)); }

  void stop() {
    stopping_ = true;
    poller_.wake();
  }

  void run() {
    caches_ = make_caches();
    while (!stopping_) {
      start_posted();
      fire_timers();
      for (const socket_poller::ready_socket& ready : wait()) {
        shards_[ready.shard].on_ready(ready.fd, ready.events);
      }
    }
    shards_.clear();
  }

private:
  using clock = http_shard::clock;

  /// Fills the first shards first, whose connections are the most likely to be open. A burst is started a
  /// part at a time, or its first request would not leave until the last had a socket.
  void start_posted() {
    constexpr std::size_t most_in_a_turn = 128;
    if (unstarted_.empty()) {
      unstarted_ = inbox_.take();
    }
    const std::span starting = unstarted_.first(std::min(unstarted_.size(), most_in_a_turn));
    unstarted_ = unstarted_.subspan(starting.size());
    std::size_t number = 0;
    for (http_request& request : starting) {
      while (number < shards_.size() && shards_[number].full()) {
        ++number;
      }
      if (number == shards_.size()) {
        shards_.emplace_back(http_shard::context{endpoint_, poller_, caches_.get(), stopping_}, number);
      }
      shards_[number].start(std::move(request));
    }
  }

  void fire_timers() {
    const clock::time_point now = clock::now();
    for (http_shard& shard : shards_) {
      if (shard.timer() <= now) {
        shard.on_timer();
      }
    }
  }

  [[nodiscard]] int until_next_timer_ms() const {
    const clock::time_point now = clock::now();
    clock::time_point next = now + std::chrono::hours{1};
    for (const http_shard& shard : shards_) {
      next = std::clamp(shard.timer(), now, next);
    }
    return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(next - now).count());
  }

  const std::vector<socket_poller::ready_socket>& wait() {
    const auto& ready = poller_.wait(unstarted_.empty() && inbox_.try_sleep() ? until_next_timer_ms() : 0);
    inbox_.stop_sleeping();
    return ready;
  }

  const http_endpoint endpoint_;
  socket_poller poller_;
  std::atomic<bool> stopping_ = false;
  inbox<http_request> inbox_{[this] { poller_.wake(); }};

  // The loop's own.
  std::span<http_request> unstarted_;  ///< The rest of what was last taken from the inbox.
  shared_caches caches_{nullptr, curl_share_cleanup};
  std::deque<http_shard> shards_;
};

http_client::http_client(http_endpoint endpoint)
    : loop_{std::make_shared<event_loop>(std::move(endpoint))}, thread_{"http", [loop = loop_] {
                                                                          loop->run();
                                                                        }} {
  static_cast<void>(connection_capacity());
}

http_client::~http_client() {
  loop_->stop();
}

void http_client::post(http_request request) {
  if (!thread_.ensure_started()) {
    return request.done({.failure = http_failure::unreachable, .cause = out_of_threads});
  }
  loop_->post(std::move(request));
}

}  // namespace mkfan
