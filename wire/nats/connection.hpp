#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "wire/nats/dial.hpp"

namespace mkfan {

/// Valid only inside the listener that receives it.
struct nats_message {
  std::string_view subject;
  std::string_view reply_to;
  std::string_view data;
  bool no_responders = false;
};

struct nats_reply {
  enum class outcome { answered, no_responders, timed_out, disconnected };
  outcome how = outcome::timed_out;
  std::string data;
};

using nats_headers = std::vector<std::pair<const char*, std::string>>;

/// Letters and digits that no other call, on any node, returns.
[[nodiscard]] std::string unique_token();

/// One connection to core NATS, confined to a namespace. Thread-safe. While a server is being lost,
/// any call may block for a couple of seconds.
class nats_connection {
  class inbox;

public:
  using listener = std::function<void(const nats_message&)>;
  using listening = nats_handle<natsSubscription, natsSubscription_Destroy>;

  /// A request on its way. Several may be, which is how a long read is quick.
  class pending_reply {
  public:
    /// To be called once.
    [[nodiscard]] nats_reply wait(std::chrono::milliseconds limit);

  private:
    friend class nats_connection;
    std::future<nats_reply> reply_;
    std::shared_ptr<void> registration_;
  };

  /// Throws as `dial` does.
  nats_connection(const nats_options& options, const char* role);
  ~nats_connection();

  /// False if it was not sent. Nothing is kept for after a reconnect, when it would be stale.
  bool publish(const std::string& subject, std::string_view data, const std::string& reply_to = "",
               const nats_headers& headers = {});
  [[nodiscard]] pending_reply request(const std::string& subject, std::string_view data,
                                      const nats_headers& headers = {});
  /// Answers a `request` from this namespace, and no other.
  void acknowledge(const nats_message& request);
  /// Waits, briefly, until the server has all that was published.
  void flush();
  /// @throws store_unavailable unless the server answers within two seconds.
  void ping();

  /// `receive` runs on a thread of its own and must not throw. It may still be called shortly after
  /// `stop_listening`, which is the only way to give the result up while the connection is open.
  [[nodiscard]] listening listen(const std::string& subject, listener receive);
  void stop_listening(listening subscription);

  /// `mkfan.NAMESPACE.rest`
  [[nodiscard]] std::string subject(std::string_view rest) const { return prefix_ + std::string{rest}; }
  /// The most bytes of content to put in one message. It leaves room for headers, and for base64 on the way
  /// back.
  [[nodiscard]] std::size_t part_bytes() const { return part_bytes_; }
  /// For messages: "NATS at URL", without secrets.
  [[nodiscard]] const std::string& server() const { return server_; }
  /// Throws `store_error` if the server has ended the connection for good, or denied `subject` to this user.
  void require_access(const std::string& subject) const;

private:
  using clock = std::chrono::steady_clock;

  connection_handle connection_;
  std::string server_;
  std::string prefix_;
  std::string reply_prefix_;
  std::size_t part_bytes_;
  std::shared_ptr<inbox> inbox_;
  listening replies_;
  std::mutex retired_mutex_;
  std::deque<std::pair<clock::time_point, listening>> retired_;
};

}  // namespace mkfan
