#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "wire/nats/jetstream.hpp"

namespace mkfan {

struct stored_message {
  std::uint64_t sequence = 0;
  std::string data;
  std::string subject;
  std::string time;  ///< When the server stored it, as RFC 3339 in UTC.

  /// `time` as Unix time, to the second.
  [[nodiscard]] std::optional<std::int64_t> time_ms() const;
};

struct stream_extent {
  std::uint64_t messages = 0;
  std::uint64_t last_sequence = 0;
  bool replicated = false;
  std::uint64_t first_sequence = 0;
};

/// Names one JetStream stream, which need not exist: a missing one reads as empty. A cheap, thread-safe
/// value that must not outlive its `jetstream`. Every read is answered by the stream's leader.
///
/// The stream is `mkfan~NAMESPACE~KIND[~RUN]`, and an item in it has the subject
/// `mkfan.NAMESPACE.KIND[.RUN].ITEM`.
class stream {
public:
  enum class keeps { every_message, last_of_each_item };
  enum class if_missing { create, fail };
  /// Selects a message: by its sequence number, or as the last of an item.
  using selector = std::variant<std::uint64_t, std::string>;

  static constexpr std::int64_t clustered_replicas = 3;

  stream(jetstream& api, keeps retention, const std::string& path);

  /// Throws if `run` is not a valid id.
  [[nodiscard]] static stream of_run(jetstream& api, keeps retention, const std::string& kind,
                                     const std::string& run);

  /// By run, a text that differs once the run's stream of that kind has been written to or replaced.
  [[nodiscard]] static std::map<std::string, std::string> stamps_of_runs(jetstream& api,
                                                                         const std::string& kind);

  /// The stream of the small keys. It is in use for as long as the namespace is, so it speaks for it.
  [[nodiscard]] static stream of_keys(jetstream& api) { return {api, keeps::last_of_each_item, "keys"}; }

  /// Returns the acknowledgement, which may be an error, such as `JSStreamNotFoundErr`.
  [[nodiscard]] api_reply publish(const std::string& item, std::string_view data, const nats_headers& headers,
                                  if_missing choice) const;
  /// Publishes with no condition, and throws unless it is stored.
  void put(const std::string& item, std::string_view data) const;

  [[nodiscard]] std::optional<stored_message> get(const selector& which) const;
  /// Visits `get(select(i))` for each `i` below `count`, in order, with a bounded number of requests in
  /// flight.
  void get_each(std::uint64_t count, const std::function<selector(std::uint64_t)>& select,
                const std::function<void(std::uint64_t, std::optional<stored_message>)>& visit) const;
  /// Visits the messages that `items_under` would name, oldest first, without holding their names.
  void scan_under(const std::string& prefix, const std::function<void(const stored_message&)>& visit) const;
  /// The items that start with `prefix` and a dot, sorted.
  [[nodiscard]] std::vector<std::string> items_under(const std::string& prefix) const;
  [[nodiscard]] stream_extent extent() const;
  /// 0 if there is no such stream.
  [[nodiscard]] std::int64_t replicas() const;
  /// Throws if the stream is from a later release.
  void check_format() const;

  void erase(std::uint64_t sequence) const;
  void erase_under(const std::string& prefix) const;
  void remove() const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] jetstream& api() const { return *api_; }

private:
  /// The body of the reply; null if there is no such stream or message.
  value ask(const char* operation, const std::string& request, const patience& time) const;
  [[nodiscard]] value body_unless_missing(const api_reply& reply) const;
  [[nodiscard]] value info(const std::string& request, const patience& time) const;
  [[nodiscard]] std::string request_for(const selector& which) const;
  void create(const patience& time) const;
  [[nodiscard]] api_reply try_create(std::int64_t replicas, const patience& time) const;
  /// Where the account has streams reserve their space, reserves more. False if this one can have no more.
  [[nodiscard]] bool grow(const patience& time) const;

  jetstream* api_;
  keeps retention_;
  std::string name_;
  std::string prefix_;
};

}  // namespace mkfan
