#pragma once

#include <functional>
#include <string>

#include "workers/batch_api.hpp"
#include "workers/http/blocking.hpp"
#include "workers/providers/errors.hpp"
#include "workers/providers/exchange.hpp"

namespace mkfan {

/// What a backend's batches share with its live calls. Each function is thread-safe.
struct live_backend {
  const dialect& api;
  std::function<std::string()> key;
  std::function<model_history(const std::string& model)> history;
  /// Reads the reply as a live call's, and learns from it: a refused field, or that `used_key` is rejected.
  std::function<call_result(const sent_request&, const std::string& used_key, const http_reply&)> conclude;
};

[[nodiscard]] inline tl::unexpected<batch_failure> batch_fails(decltype(batch_failure::kind) kind,
                                                               std::string what) {
  return tl::unexpected{batch_failure{.kind = kind, .what = std::move(what)}};
}

/// For a step that found nothing left to do.
[[nodiscard]] batch_outcome<void> unless_absent(const batch_outcome<value>& outcome);

/// If the complaint is that too much is queued: the limit in tokens, or 0 when it names none.
[[nodiscard]] std::optional<std::int64_t> read_queue_limit(const provider_error& error);

/// Makes the requests of a batch API, and says what their failures mean. It blocks, and throws nothing.
class batch_client {
public:
  explicit batch_client(live_backend live) : live_{std::move(live)} {}

  [[nodiscard]] const live_backend& live() const { return live_; }

  /// The address of `path` under the provider's `base_url`.
  [[nodiscard]] std::string url(std::string_view path) const;

  /// The reply as JSON, or null. The key and the config's headers go only to the origin of `base_url`.
  [[nodiscard]] batch_outcome<value> ask(const std::string& url, const blocking_request& request = {}) const;
  /// Makes something, and gives its id. `unknown` whenever the request may have been served.
  [[nodiscard]] batch_outcome<std::string> create(const std::string& url,
                                                  const blocking_request& request) const;

  /// How an API lists things, newest first.
  struct listing {
    std::string url;
    std::string query;
    std::string cursor;  ///< The parameter that takes the last id of the page before.
    std::function<std::optional<wall_time>(const value&)> created;
  };
  /// Shows each item that may have been made since `not_before`, by this machine's clock. A listing that is
  /// not there is `absent`.
  [[nodiscard]] batch_outcome<void> list(const listing& source, wall_time not_before,
                                         const std::function<void(const value&)>& show) const;

  /// A provider's words as the cause of a failure.
  [[nodiscard]] std::string quote(std::string_view said) const;

private:
  enum class on_repeat { harmless, makes_another };

  [[nodiscard]] batch_outcome<http_reply> send(const std::string& url, const blocking_request& request,
                                               on_repeat repeat) const;
  [[nodiscard]] batch_failure explain(const std::string& url, const http_reply& reply,
                                      const std::string& used_key) const;

  live_backend live_;
};

}  // namespace mkfan
