#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "runtime/value/value.hpp"
#include "wire/nats/connection.hpp"

namespace mkfan {

/// The time that one operation may spend waiting for a server or a leader.
class patience {
public:
  static constexpr std::chrono::seconds for_reply{2};
  static constexpr std::chrono::seconds for_server{4};
  /// Replicas take up to 9 s to miss their leader, and then they must vote.
  static constexpr std::chrono::seconds for_leader{15};

  explicit patience(std::string server) : server_{std::move(server)} {}

  /// Pauses before the next try, or throws `store_unavailable` with `cause` once `limit` has passed.
  void pause(const std::string& cause, std::chrono::seconds limit) const;

private:
  using clock = std::chrono::steady_clock;

  std::string server_;
  clock::time_point started_ = clock::now();
};

/// A reply of the JetStream API, or the acknowledgement of a publish.
struct api_reply {
  value body;

  /// `JSErrCode`, or 0 for success.
  [[nodiscard]] std::int64_t error() const { return body["error"]["err_code"].integer_or(0); }
  [[nodiscard]] const std::string& description() const { return body["error"]["description"].text(); }
};

/// What the NATS account uses, and may use.
struct account_limits {
  std::int64_t streams = 0;
  std::optional<std::int64_t> max_streams;
  std::optional<std::int64_t> max_stream_bytes;
  bool needs_max_bytes = false;  ///< Each stream must reserve its space.
};

/// The JetStream API of one namespace. Thread-safe.
///
/// It speaks the documented JSON protocol. The calls of NATS.c for it wait for each reply in turn, and its
/// consumers, the other way to read a range, need a subscription for each read, which is unsafe before 3.7.
class jetstream {
public:
  /// Connects, and checks that JetStream is on. Throws as `connect_nats` does.
  explicit jetstream(const nats_options& options);

  /// For streams of that many replicas: an account may have a tier for each number.
  [[nodiscard]] account_limits account(std::int64_t replicas);
  /// Repeats the request until the reply is a success or a lasting error. The request must be safe to repeat.
  [[nodiscard]] api_reply call(const std::string& operation, const std::string& request,
                               const patience& time);
  /// What the server said, unless it said nothing or something that will pass: then pauses for another try.
  [[nodiscard]] std::optional<api_reply> interpret(const nats_reply& reply, const std::string& subject,
                                                   const patience& time) const;
  /// Throws `store_error` if `reply` is an error.
  void require_success(const api_reply& reply, const std::string& stream) const;

  [[nodiscard]] patience start() const { return patience{connection_.server()}; }
  [[nodiscard]] nats_connection& connection() { return connection_; }
  [[nodiscard]] const std::string& name_space() const { return name_space_; }
  /// As in `nats_options`.
  [[nodiscard]] int replicas() const { return replicas_; }

private:
  nats_connection connection_;
  std::string name_space_;
  int replicas_;
  advice_wording word_;
};

inline constexpr const char* api_prefix = "$JS.API.";

}  // namespace mkfan
