#include "wire/nats/jetstream.hpp"

#include <fmt/core.h>

#include <thread>

#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;
using outcome = nats_reply::outcome;

// Refusals for which NATS.c 3.4 has no names.
constexpr std::int64_t same_id_in_flight = 10158;
constexpr std::int64_t subject_sequence_not_ready = 10163;
constexpr std::int64_t same_subject_in_flight = 10164;
constexpr std::int64_t too_many_requests = 10167;
constexpr std::int64_t no_tier_for_replicas = 10120;

/// A leader that is being elected, a server that is down, busy or shutting down, or a rival's write that the
/// replicas have yet to agree on.
bool will_pass(const api_reply& reply) {
  switch (reply.error()) {
    case JSClusterNoPeersErr:
    case JSClusterNotAssignedErr:
    case JSClusterNotAvailErr:
    case JSClusterNotLeaderErr:
    case JSNotEnabledErr:
    case JSNotEnabledForAccountErr:
    case JSStreamOfflineErr:
    case same_id_in_flight:
    case subject_sequence_not_ready:
    case same_subject_in_flight:
    case too_many_requests:
      return true;
    default:
      return reply.description().ends_with(" closed");
  }
}

advice remedy_for(const api_reply& reply) {
  switch (reply.error()) {
    case JSAccountResourcesExceededErr:
    case JSInsufficientResourcesErr:
    case JSStorageResourcesExceededErr:
    case JSStreamStoreFailedErr:
      return advise("free-nats-space");
    case JSMaximumStreamsLimitErr:
      return advise("free-nats-streams");
    case no_tier_for_replicas:
      return advise("try-one-replica");
    default:
      return {};
  }
}

const char* describe(outcome how) {
  switch (how) {
    case outcome::disconnected:
      return "the connection is lost";
    case outcome::no_responders:
      return "JetStream is not running, or has no leader";
    default:
      return "JetStream did not answer";
  }
}

}  // namespace

void patience::pause(const std::string& cause, std::chrono::seconds limit) const {
  if (clock::now() - started_ >= limit) {
    throw store_unavailable{fmt::format("cannot reach {}: {}", server_, cause)};
  }
  std::this_thread::sleep_for(50ms);
}

jetstream::jetstream(const nats_options& options)
    : connection_{options, "mkfan stores"},
      name_space_{options.name_space},
      replicas_{options.replicas},
      word_{options.word} {
  const std::string subject = std::string{api_prefix} + "INFO";
  const auto reply = connection_.request(subject, "").wait(patience::for_reply);
  connection_.require_access(subject);
  const auto error = api_reply{parse_json(reply.data).value_or(value{})}.error();
  if (reply.how == outcome::no_responders || error == JSNotEnabledErr || error == JSNotEnabledForAccountErr) {
    throw store_error{connection_.server() +
                      " has JetStream off: start the server with -js, and enable JetStream for the account"};
  }
}

account_limits jetstream::account(std::int64_t replicas) {
  const value info = call("INFO", "", start()).body;
  const value& tier = info["tiers"][fmt::format("R{}", replicas)];
  const value& usage = tier.is_null() ? info : tier;
  const auto limit = [&](std::string_view name) {
    const std::int64_t number = usage["limits"][name].integer_or(0);
    return number > 0 ? std::optional{number} : std::nullopt;
  };
  return {.streams = usage["streams"].integer_or(0),
          .max_streams = limit("max_streams"),
          .max_stream_bytes = limit("storage_max_stream_bytes"),
          .needs_max_bytes = usage["limits"]["max_bytes_required"].truthy()};
}

api_reply jetstream::call(const std::string& operation, const std::string& request, const patience& time) {
  const std::string subject = api_prefix + operation;
  while (true) {
    if (auto reply =
            interpret(connection_.request(subject, request).wait(patience::for_reply), subject, time)) {
      return std::move(*reply);
    }
  }
}

std::optional<api_reply> jetstream::interpret(const nats_reply& reply, const std::string& subject,
                                              const patience& time) const {
  if (reply.how != outcome::answered) {
    connection_.require_access(subject);
    time.pause(describe(reply.how),
               reply.how == outcome::disconnected ? patience::for_server : patience::for_leader);
    return std::nullopt;
  }
  const api_reply parsed{parse_json(reply.data).value_or(value{})};
  if (parsed.body.if_map() == nullptr) {
    throw store_error{
        fmt::format("something other than JetStream answers {} on {}", subject, connection_.server())};
  }
  if (!will_pass(parsed)) {
    return parsed;
  }
  if (parsed.error() == JSClusterNoPeersErr) {
    time.pause("fewer servers with free space are up than a new stream has replicas (" +
                   word_(advise("see-replicas")) + ")",
               patience::for_server);
  } else {
    time.pause(parsed.description(), patience::for_leader);
  }
  return std::nullopt;
}

void jetstream::require_success(const api_reply& reply, const std::string& stream) const {
  if (!reply.body["error"].is_null()) {
    const advice remedy = remedy_for(reply);
    throw store_error{fmt::format("{} refused a request for the stream {}: {}{}", connection_.server(),
                                  stream, reply.description(), remedy.empty() ? "" : "; " + word_(remedy))};
  }
}

}  // namespace mkfan
