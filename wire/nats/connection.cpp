#include "wire/nats/connection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <random>

namespace mkfan {
namespace {

constexpr std::size_t largest_part = 512U << 10;
constexpr int pending_bytes = 256 << 20;
constexpr int flush_timeout_ms = 1000;
constexpr int ping_timeout_ms = 2000;
/// NATS.c before 3.7 crashes if a subscription is destroyed while a message or an error for it is on its
/// way through the library. One that was unsubscribed this long ago has neither.
constexpr std::chrono::seconds retirement{60};

using message_handle = nats_handle<natsMsg, natsMsg_Destroy>;

std::string_view or_empty(const char* text) {
  return text == nullptr ? "" : text;
}

void on_message(natsConnection*, natsSubscription*, natsMsg* message, void* receive) {
  const message_handle owned{message};
  (*static_cast<nats_connection::listener*>(receive))(
      {.subject = natsMsg_GetSubject(message),
       .reply_to = or_empty(natsMsg_GetReply(message)),
       .data = {natsMsg_GetData(message), static_cast<std::size_t>(natsMsg_GetDataLength(message))},
       .no_responders = natsMsg_IsNoResponders(message)});
}

void on_complete(void* receive) {
  delete static_cast<nats_connection::listener*>(receive);
}

}  // namespace

std::string unique_token() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}{:08x}", source(), source(), source());
}

/// The requests that await a reply, by the subject that it will come on.
class nats_connection::inbox {
public:
  std::uint64_t next_number() { return ++requests_; }

  std::future<nats_reply> expect(const std::string& subject) {
    const std::lock_guard lock{mutex_};
    return waiting_[subject].get_future();
  }

  /// Only the first reply to a request counts.
  void settle(const std::string& subject, nats_reply reply) {
    std::unique_lock lock{mutex_};
    auto request = waiting_.extract(subject);
    lock.unlock();
    if (request) {
      request.mapped().set_value(std::move(reply));
    }
  }

private:
  std::atomic<std::uint64_t> requests_ = 0;
  std::mutex mutex_;
  std::map<std::string, std::promise<nats_reply>> waiting_;
};

nats_reply nats_connection::pending_reply::wait(std::chrono::milliseconds limit) {
  return reply_.wait_for(limit) == std::future_status::ready ? reply_.get() : nats_reply{};
}

nats_connection::nats_connection(const nats_options& options, const char* role)
    : connection_{dial(options, role)},
      server_{"NATS at " + without_secrets(options.url)},
      prefix_{"mkfan." + options.name_space + "."},
      reply_prefix_{subject("reply." + unique_token() + ".")},
      part_bytes_{std::min(largest_part,
                           static_cast<std::size_t>(natsConnection_GetMaxPayload(connection_.get())) / 2)},
      inbox_{std::make_shared<inbox>()},
      replies_{listen(reply_prefix_ + "*", [requests = inbox_](const nats_message& reply) {
        using enum nats_reply::outcome;
        requests->settle(std::string{reply.subject},
                         {reply.no_responders ? no_responders : answered, std::string{reply.data}});
      })} {}

nats_connection::~nats_connection() {
  natsConnection_Close(
      connection_.get());  // First, so that no message arrives for a subscription that is gone.
}

bool nats_connection::publish(const std::string& subject, std::string_view data, const std::string& reply_to,
                              const nats_headers& headers) {
  natsMsg* made = nullptr;
  if (natsConnection_Status(connection_.get()) != NATS_CONN_STATUS_CONNECTED ||
      natsMsg_Create(&made, subject.c_str(), reply_to.empty() ? nullptr : reply_to.c_str(), data.data(),
                     static_cast<int>(data.size())) != NATS_OK) {
    return false;
  }
  const message_handle message{made};
  const bool complete = std::ranges::all_of(headers, [made](const auto& header) {
    return natsMsgHeader_Set(made, header.first, header.second.c_str()) == NATS_OK;
  });
  return complete && natsConnection_PublishMsg(connection_.get(), made) == NATS_OK;
}

nats_connection::pending_reply nats_connection::request(const std::string& subject, std::string_view data,
                                                        const nats_headers& headers) {
  const std::string reply_to = reply_prefix_ + std::to_string(inbox_->next_number());
  pending_reply pending;
  pending.reply_ = inbox_->expect(reply_to);
  pending.registration_ = {nullptr, [requests = inbox_, reply_to](void*) { requests->settle(reply_to, {}); }};
  if (!publish(subject, data, reply_to, headers)) {
    inbox_->settle(reply_to, {nats_reply::outcome::disconnected});
  }
  return pending;
}

void nats_connection::acknowledge(const nats_message& request) {
  if (request.reply_to.starts_with(subject("reply."))) {
    publish(std::string{request.reply_to}, "+");
  }
}

void nats_connection::flush() {
  if (natsConnection_Status(connection_.get()) == NATS_CONN_STATUS_CONNECTED) {
    natsConnection_FlushTimeout(connection_.get(), flush_timeout_ms);
  }
}

void nats_connection::ping() {
  const bool is_connected = natsConnection_Status(connection_.get()) == NATS_CONN_STATUS_CONNECTED;
  if (!is_connected || natsConnection_FlushTimeout(connection_.get(), ping_timeout_ms) != NATS_OK) {
    throw store_unavailable{fmt::format("cannot reach {}: {}", server_,
                                        is_connected ? "it does not answer" : "the connection is lost")};
  }
}

nats_connection::listening nats_connection::listen(const std::string& subject, listener receive) {
  auto owned = std::make_unique<listener>(std::move(receive));
  natsSubscription* made = nullptr;
  const natsStatus status =
      natsConnection_Subscribe(&made, connection_.get(), subject.c_str(), on_message, owned.get());
  if (status != NATS_OK) {
    throw store_unavailable{
        fmt::format("cannot subscribe to {} on {}: {}", subject, server_, natsStatus_GetText(status))};
  }
  natsSubscription_SetOnCompleteCB(made, on_complete, owned.release());
  natsSubscription_SetPendingLimits(made, -1, pending_bytes);
  return listening{made};
}

void nats_connection::stop_listening(listening subscription) {
  natsSubscription_Unsubscribe(subscription.get());
  const std::lock_guard lock{retired_mutex_};
  while (!retired_.empty() && clock::now() - retired_.front().first > retirement) {
    retired_.pop_front();
  }
  retired_.emplace_back(clock::now(), std::move(subscription));
}

void nats_connection::require_access(const std::string& subject) const {
  if (natsConnection_IsClosed(connection_.get())) {
    throw store_error{server_ + " has closed the connection: check that the credentials are still valid"};
  }
  const char* text = nullptr;
  if (natsConnection_GetLastError(connection_.get(), &text) != NATS_NOT_PERMITTED) {
    return;
  }
  const std::string denial{or_empty(text)};
  if (denial.find('"' + subject + '"') != std::string::npos ||
      denial.find(reply_prefix_) != std::string::npos) {
    throw store_error{
        fmt::format("{} says: {}; docs/deploy.md lists the subjects to allow", server_, denial)};
  }
}

}  // namespace mkfan
