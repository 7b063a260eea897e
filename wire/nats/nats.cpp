#include "wire/nats/nats.hpp"

#include <spdlog/spdlog.h>

#include <chrono>
#include <thread>

#include "wire/nats/nats_stores.hpp"
#include "wire/nats/nats_transport.hpp"

namespace mkfan {
namespace {

constexpr std::chrono::milliseconds between_tries{250};

/// Two connections, so that a heartbeat never queues behind a long read of a journal.
port_set connect_once(const nats_options& options) {
  port_set connected = open_nats_stores(options);
  connected.messages = open_nats_transport(options);
  connected.word = options.word;
  return connected;
}

}  // namespace

port_set connect_nats(const nats_options& options) {
  std::string reported;
  while (true) {
    try {
      return connect_once(options);
    } catch (const store_unavailable& error) {
      if (!options.wait_for_server || (options.stop_waiting && options.stop_waiting())) {
        throw;
      }
      if (std::exchange(reported, error.what()) != error.what()) {
        spdlog::warn("{}; waiting for it", reported);
      }
      std::this_thread::sleep_for(between_tries);
    }
  }
}

std::string without_secrets(const std::string& url) {
  // Up to the last `@` of the whole list, because a password may itself hold a comma or an `@`.
  const auto at = url.rfind('@');
  if (at == std::string::npos) {
    return url;
  }
  const char* scheme = url.starts_with("tls://") ? "tls://" : "nats://";
  return scheme + url.substr(at + 1);
}

}  // namespace mkfan
