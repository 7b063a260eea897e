#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "runtime/machine/machine.hpp"

/// What the language asks of the outside world, and what one attempt at it brings back.
namespace mkfan {

struct token_usage {
  std::int64_t input = 0;
  std::int64_t output = 0;
  std::int64_t cached = 0;       ///< Of `input`, read from the provider's cache of prompts,
  std::int64_t cache_write = 0;  ///< and written to it.

  [[nodiscard]] std::int64_t total() const { return input + output; }
  token_usage& operator+=(const token_usage& more) {
    input += more.input;
    output += more.output;
    cached += more.cached;
    cache_write += more.cache_write;
    return *this;
  }
  friend bool operator==(const token_usage&, const token_usage&) = default;
};

struct picture_part {
  picture shown;
  std::shared_ptr<const std::string> bytes;  ///< The worker fetches them, just before the call.
};

struct text_span {
  std::size_t start = 0;
  std::size_t size = 0;
};

struct model_call {
  model_tier tier = model_tier::balanced;
  std::string system;
  std::string user;
  std::vector<picture_part> pictures;  ///< In the order in which `user` numbers them.
  double temperature = 0;
  bool reason = false;  ///< Ask for the model's reasoning.
  /// For a judge, how many conditions it chooses among; 0 otherwise. It answers `{"choice": k}`,
  /// counting from 1, where `conditions + 1` is "none of these".
  std::size_t conditions = 0;
  value schema;                    ///< The JSON Schema that the reply is held to, or null.
  text_span schema_note;           ///< Where `system` states it.
  std::size_t shared_bytes = 0;    ///< How much of `user` other calls begin with too: the cache point.
  std::size_t rows = 1;            ///< That it asks for. Each has the tier's output cap.
  std::size_t unpacked_bytes = 0;  ///< With several rows, the length of their prompts if each went alone.
  bool caches_prefix = false;      ///< The provider is to cache `system` and the shared bytes.
  std::size_t forgone_bytes = 0;   ///< Otherwise, how many bytes of both it could have cached,
  bool forgone_to_nonce = false;   ///< and whether a fresh nonce is among those.
  /// Asks for the log probability of this field of the reply; if it is empty, of the whole.
  std::optional<std::string> rated_field;

  [[nodiscard]] bool is_judge() const { return conditions != 0; }
};

struct tool_call {
  std::string name;
  value input;                  ///< A map. It may hold chunked lists.
  std::string idempotency_key;  ///< The same whenever this call of this run is repeated.
};

struct hook_call {
  std::string name;
  value context;  ///< A map. It and `output` may hold chunked lists.
  value output;
  bool strict = false;  ///< Whether built-in hooks read into values, which the language's do not.
};

enum class call_status {
  ok,
  refused,    ///< The model declined. Its tokens are billed all the same.
  failed,     ///< This call cannot succeed, though others may: a prompt too long, a tool's error.
  transient,  ///< Worth a retry: a server error, a lost connection, a deadline.
  throttled,  ///< Over a rate limit. Wait and send it again; no retry is used.
  adjusted,   ///< A field was refused and will be left out or renamed from now on. Send it again at once.
  fatal,      ///< No call can succeed: a rejected key, an empty quota, an unknown model.
};

/// Whether the provider may have billed an attempt beyond its `usage`.
enum class delivery {
  answered,
  not_sent,
  unknown,  ///< It may have been served, and no bill came: a lost connection, a cut body, a gateway's error.
};

/// What a provider's headers say of one of its limits.
struct rate_window {
  std::int64_t limit = 0;
  std::int64_t remaining = 0;
  std::chrono::milliseconds reset{0};  ///< Until the allowance is full again.
};

struct rated_token {
  std::string text;
  double logprob = 0;
};

struct call_result {
  call_status status = call_status::ok;
  /// The model's reply, the tool's observation, or a hook's "true" or "false". For a status other
  /// than `ok`, the cause in one line. Valid UTF-8, and never holds a key.
  std::string text;
  /// From a tool that gives a value and not text. `text` then only shows it.
  std::optional<value> data;
  std::vector<std::string> notes;  ///< What a tool left out, for the run's warnings.
  std::string reasoning;
  std::string finish_reason;
  bool truncated = false;   ///< Stopped for length.
  bool broken_off = false;  ///< Stopped for a reason that is not known to be a good one.
  bool too_long = false;    ///< With `failed`: the prompt does not fit the model, and a shorter one may.
  bool prompt_cut = false;  ///< With `too_long`: the server did answer, having read only a part.
  bool doubted = false;     ///< Its count of tokens suggests the same, and only a probe can tell.
  std::string model;        ///< The configured name of the model that was asked.
  token_usage usage;        ///< What was billed, whatever the status.
  std::optional<std::int64_t> nano_usd;  ///< The charge: as the reply states it, or once it is booked.
  int http_status = 0;                   ///< 0 when no reply came.
  delivery delivered = delivery::answered;
  bool timed_out = false;
  bool may_pass =
      false;  ///< It is `fatal` by its HTTP status alone, which a gateway may give to one request.
  std::optional<std::chrono::milliseconds> retry_after;
  std::optional<rate_window> requests;
  std::optional<rate_window> tokens;
  std::vector<rated_token> rated_tokens;  ///< As a dialect reads them. Only their `logprob` is kept.
  std::optional<double> logprob;          ///< Of the call's `rated_field`.
  std::uint32_t packed = 0;               ///< How many rows shared the call, if this is one row's share.
};

}  // namespace mkfan
