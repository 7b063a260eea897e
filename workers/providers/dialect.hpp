#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runtime/interpreter/calls.hpp"
#include "runtime/schema/portable.hpp"
#include "workers/config/provider_config.hpp"
#include "workers/http/message.hpp"
#include "workers/providers/refused_fields.hpp"
#include "workers/providers/reply_stream.hpp"

namespace mkfan {

/// What the calls so far have shown of one model of one endpoint.
struct model_history {
  refused_fields refused;
  std::int64_t window = 0;  ///< The largest that it has answered in, where a request names one.
  bool refuses_system = false;
};

/// How one API spells a request and its answer. Pure and immutable.
class dialect {
public:
  explicit dialect(provider_config provider) : provider_{std::move(provider)} {}
  virtual ~dialect() = default;

  [[nodiscard]] const provider_config& provider() const { return provider_; }

  [[nodiscard]] virtual http_endpoint endpoint(const std::string& key) const = 0;
  /// Every field of the request but the model and the messages. The output cap is always among them.
  [[nodiscard]] virtual value_map fields(const model_call& call, const model_history& history) const = 0;
  [[nodiscard]] virtual std::string body(const model_call& call, const value_map& fields) const = 0;
  /// Whether the host's documentation says that a model reads the schema of its structured output. Most
  /// servers only hold the model to it, and a gateway may drop it.
  [[nodiscard]] virtual bool shows_schema() const { return false; }

  /// The text, reasoning and finish reason of a reply, as they were sent: `read_ending` says what they
  /// mean. The status is `refused` only where the API has a field for that. Nothing when there is no answer.
  [[nodiscard]] virtual std::optional<call_result> read_answer(const value& reply) const = 0;
  [[nodiscard]] virtual token_usage read_usage(const value& reply) const = 0;
  /// The reply that a stream adds up to. Nothing when the stream stops before its end.
  [[nodiscard]] virtual std::optional<value> join(const reply_stream& stream) const = 0;

private:
  provider_config provider_;
};

/// Chat completions, as OpenAI and the services compatible with it speak them.
[[nodiscard]] std::unique_ptr<dialect> make_openai_dialect(provider_config provider);
/// Anthropic's Messages.
[[nodiscard]] std::unique_ptr<dialect> make_anthropic_dialect(provider_config provider);
/// Ollama's own API, which unlike its copy of OpenAI's takes a window, and can be told to cut nothing.
[[nodiscard]] std::unique_ptr<dialect> make_ollama_dialect(provider_config provider);

// What the dialects have in common.

/// The finish reason of a reply that Ollama gave up without one, as it does when a model repeats itself.
inline constexpr const char* unfinished = "unfinished";

/// `path` after the path of `base_url`, and before its query if it has one.
[[nodiscard]] std::string join_url(std::string_view base_url, std::string_view path);
/// An unclosed JSON object of the model and `fields`, with room for the messages of `call`.
[[nodiscard]] std::string open_request(const std::string& model, const value_map& fields,
                                       const model_call& call);
/// The system text as JSON: a string, or a list of one part if the cache point is at its end.
void append_system(std::string& body, const model_call& call, const value_map& fields);
/// A message's fields, with each picture after its label if there are several, and then the text, which is
/// split at the cache point. None for a message that has neither.
[[nodiscard]] value_map message_in_parts(const model_call& call, const value_map& fields,
                                         value (*part_for)(const picture_part&));
/// Adds the user's message to the open list of messages, and closes the request. A call in parts gives
/// that message's fields, which each API has its own of.
void close_request(std::string& body, const model_call& call, const value_map& in_parts);
/// The whole request, for an API that takes the system text as the first message.
[[nodiscard]] std::string chat_request(const std::string& model, const value_map& fields,
                                       const model_call& call, const value_map& in_parts);
/// Nothing if the model has refused a schema, or a param says what form the reply takes.
[[nodiscard]] std::optional<portable_schema> schema_to_offer(const model_call& call, const value_map& params,
                                                             const refused_fields& refused);
/// Not a model that refuses a temperature, or that works worse with any but its own.
[[nodiscard]] bool takes_temperature(std::string_view model);
/// A count from a usage block: 0 when it is absent or negative, and never large enough to overflow a sum.
[[nodiscard]] std::int64_t token_count(const value& count);
/// For when nobody has counted. It rounds up.
[[nodiscard]] std::int64_t estimate_tokens(std::size_t bytes);

}  // namespace mkfan
