#include <fmt/format.h>

#include <algorithm>

#include "base/base64.hpp"
#include "workers/providers/dialect.hpp"
#include "workers/providers/logprobs.hpp"
#include "workers/providers/prefix_cache.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {
namespace {

/// Content is a string, null, or a list of typed parts.
std::string text_of(const value& content) {
  std::string text = content.text();
  for (const value& part : content.items()) {
    if (part["type"].text() == "text") {
      text += part["text"].text();
    }
  }
  return text;
}

std::string reasoning_of(const value& message) {
  std::string reasoning = message["reasoning_content"].text();
  if (reasoning.empty()) {
    reasoning = message["reasoning"].text();
  }
  for (const value& part : message["content"].items()) {
    reasoning += text_of(part["thinking"]);
  }
  return reasoning;
}

value image_part(const picture_part& part) {
  const std::string url = "data:" + part.shown.media_type + ";base64," + to_base64(*part.bytes);
  return value_map{{"type", "image_url"}, {"image_url", value_map{{"url", url}}}};
}

void keep_latest(value_map& kept, const value& event, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (event[name].truthy()) {
      kept.set(name, event[name]);
    }
  }
}

class openai_dialect final : public dialect {
public:
  explicit openai_dialect(provider_config config)
      : dialect{std::move(config)}, host_{host_of(provider().base_url)} {}

  [[nodiscard]] http_endpoint endpoint(const std::string& key) const override {
    const std::string key_header =
        (is_azure() ? "api-key: " : "Authorization: Bearer ") + (key.empty() ? "unused" : key);
    return {.url = join_url(provider().base_url, "/chat/completions"),
            .headers = overlaid({key_header}, provider().headers),
            .ca_file = provider().ca_file};
  }

  [[nodiscard]] value_map fields(const model_call& call, const model_history& history) const override {
    const refused_fields& refused = history.refused;
    value_map fields;
    fields.reserve(4);
    const std::int64_t cap = output_cap(provider(), call);
    // Judged by the host, not the provider's name: Ollama ignores the newer name without a word.
    const bool newer_name = is_openai();
    if (!refused.offer(fields, newer_name ? "max_completion_tokens" : "max_tokens", cap)) {
      fields.set(newer_name ? "max_tokens" : "max_completion_tokens", cap);
    }
    add_usual_fields(fields, call, refused);
    add_schema(fields, call, refused);
    add_cache_fields(fields, call, refused);
    add_params(fields, params_for(provider(), call), refused);
    return fields;
  }

  [[nodiscard]] bool shows_schema() const override { return is_openai(); }

  [[nodiscard]] std::string body(const model_call& call, const value_map& fields) const override {
    const value* form = fields.find(schema_field);
    return chat_request(model_for(provider(), call),
                        form != nullptr ? with_path(fields, "response_format", *form) : fields, call,
                        message_in_parts(call, fields, image_part));
  }

  [[nodiscard]] std::optional<call_result> read_answer(const value& reply) const override {
    const value_list& choices = reply["choices"].items();
    if (choices.empty() || choices.front()["error"].truthy()) {
      return std::nullopt;
    }
    std::string finish = choices.front()["finish_reason"].text();
    // JSON lines that are a single line read as one document.
    const bool is_one_piece = !finish.empty() && choices.front()["message"].is_null();
    const value& message = choices.front()[is_one_piece ? "delta" : "message"];
    if (finish.empty() && reply["system_fingerprint"].text() == "fp_ollama") {
      finish = unfinished;
    }
    if (message["refusal"].truthy()) {
      return call_result{
          .status = call_status::refused, .text = message["refusal"].text(), .finish_reason = finish};
    }
    if (message.if_map() == nullptr && finish.empty()) {
      return std::nullopt;
    }
    return call_result{.text = text_of(message["content"]),
                       .reasoning = reasoning_of(message),
                       .finish_reason = finish,
                       .rated_tokens = read_rated_tokens(choices.front()["logprobs"]["content"])};
  }

  [[nodiscard]] token_usage read_usage(const value& reply) const override {
    const value& usage = reply["usage"];
    const std::int64_t input = token_count(usage["prompt_tokens"]);
    const value& details = usage["prompt_tokens_details"];
    // DeepSeek has its own name for a read, and a gateway to Anthropic may pass on Anthropic's.
    const std::int64_t cached = std::min(
        input, std::max({token_count(details["cached_tokens"]), token_count(usage["prompt_cache_hit_tokens"]),
                         token_count(usage["cache_read_input_tokens"])}));
    const std::int64_t written = std::max(token_count(details["cache_write_tokens"]),
                                          token_count(usage["cache_creation_input_tokens"]));
    // xAI counts reasoning in the total only.
    return {input,
            std::max(token_count(usage["completion_tokens"]), token_count(usage["total_tokens"]) - input),
            cached, std::min(written, input - cached)};
  }

  [[nodiscard]] std::optional<value> join(const reply_stream& stream) const override {
    std::string content;
    std::string reasoning;
    std::string refusal;
    value_map choice;
    value_map reply;
    for (const value& event : stream.events) {
      if (const value_list& choices = event["choices"].items(); !choices.empty()) {
        const value& delta = choices.front()["delta"];
        content += text_of(delta["content"]);
        reasoning += reasoning_of(delta);
        refusal += delta["refusal"].text();
        keep_latest(choice, choices.front(), {"finish_reason", "message"});
      }
      if (stream.says_done || choice.contains("finish_reason")) {  // A count from midway is not the bill.
        keep_latest(reply, event, {"usage", "system_fingerprint"});
      }
    }
    if (!stream.says_done && !choice.contains("finish_reason")) {
      return std::nullopt;
    }
    if (!content.empty() || !choice.contains("message")) {  // A gateway may wrap a whole reply in one event.
      choice.set("message", value_map{{"content", content}, {"reasoning", reasoning}, {"refusal", refusal}});
    }
    reply.set("choices", value_list{value{std::move(choice)}});
    return reply;
  }

private:
  [[nodiscard]] bool is_azure() const { return host_.ends_with(".openai.azure.com"); }
  /// OpenAI's own API: in any region, or at any of Azure's addresses for it.
  [[nodiscard]] bool is_openai() const {
    const bool in_azure =
        host_.ends_with(".azure.com") || host_.ends_with(".azure.us") || host_.ends_with(".azure.cn");
    return ("." + host_).ends_with(".api.openai.com") || is_azure() || provider().name == "azure" ||
           (in_azure && provider().base_url.find("/openai/") != std::string::npos);
  }
  [[nodiscard]] bool is_deepseek() const {
    return provider().name == "deepseek" || host_ == "api.deepseek.com";
  }
  [[nodiscard]] bool takes_cache_key() const {
    return is_openai() || host_ == "api.mistral.ai" || provider().name == "openai" ||
           provider().name == "mistral";
  }
  [[nodiscard]] bool is_google() const { return host_ == "generativelanguage.googleapis.com"; }

  /// What is sent unless a param says otherwise.
  void add_usual_fields(value_map& fields, const model_call& call, const refused_fields& refused) const {
    static const value json_mode{value_map{{"type", "json_object"}}};
    static const value no_thinking{value_map{{"type", "disabled"}}};
    const value_map& params = params_for(provider(), call);
    const auto offer = [&](const char* name, const value& content) {
      if (!params.contains(name)) {
        refused.offer(fields, name, content);
      }
    };
    if (takes_temperature(model_for(provider(), call)) &&
        !(is_deepseek() && params["thinking"]["type"].text() == "enabled")) {
      offer("temperature", call.temperature);
    }
    if (wants_logprobs(call)) {
      offer("logprobs", true);
    }
    if (call.is_judge()) {
      offer("response_format", json_mode);
      if (is_deepseek() && !params.contains("reasoning_effort")) {
        offer("thinking", no_thinking);
      }
    }
  }

  /// OpenAI's strict mode would have every object closed and every property required. A schema that says
  /// otherwise goes without it, which OpenAI takes as advice, and a local server enforces all the same.
  void add_schema(value_map& fields, const model_call& call, const refused_fields& refused) const {
    constexpr std::size_t most_choices = 1000;
    if (call.reason && !is_openai()) {
      return;  // A server that holds a model to a schema from its first token leaves it no room to reason.
    }
    if (const auto schema = schema_to_offer(call, params_for(provider(), call), refused)) {
      const bool is_strict =
          schema->is_closed && schema->optional_properties == 0 && schema->choices <= most_choices;
      const value_map form{{"name", "output"}, {"strict", is_strict}, {"schema", schema->document}};
      fields.set(schema_field, value_map{{"type", "json_schema"}, {"json_schema", form}});
    }
  }

  void add_cache_fields(value_map& fields, const model_call& call, const refused_fields& refused) const {
    static const value only_where_marked{value_map{{"mode", "explicit"}}};
    constexpr std::size_t least_cached_tokens = 1024;  // No token is shorter than a byte.
    const std::string& model = model_for(provider(), call);
    const value_map& params = params_for(provider(), call);
    const bool has_breakpoints = takes_breakpoints(model);
    const bool is_cached = has_long_prefix(call, usual_least_cached_bytes);
    // Left alone, such a model charges for caching each whole prompt, which no other row reads.
    if (has_breakpoints && !params.contains("prompt_cache_options") &&
        (call.system.size() + call.user.size() >= least_cached_tokens || !call.pictures.empty())) {
      refused.offer(fields, "prompt_cache_options", only_where_marked);
    }
    if (has_breakpoints && is_cached) {
      refused.offer(fields, mark_field, breakpoint_mark());
    } else if (takes_cache_control(model) && has_long_prefix(call, least_cached_bytes)) {
      refused.offer(fields, mark_field, cache_control_mark());
    }
    if (is_cached && (has_breakpoints || takes_cache_key()) && !params.contains("prompt_cache_key")) {
      refused.offer(fields, "prompt_cache_key", fmt::format("mkfan-{:016x}", prefix_hash(call)));
    }
  }

  /// A param lands at the top of the body as it is written. One set to null is left out.
  void add_params(value_map& fields, const value_map& params, const refused_fields& refused) const {
    for (const auto& [name, content] : params) {
      if (name == "thinking_level" && is_google() && !params.contains("extra_body")) {
        refused.offer(fields, "extra_body", with_path({}, "google.thinking_config.thinking_level", content));
      } else if (!content.is_null() && !is_cap_field(name)) {
        refused.offer(fields, name, content);
      }
    }
  }

  std::string host_;
};

}  // namespace

std::unique_ptr<dialect> make_openai_dialect(provider_config provider) {
  return std::make_unique<openai_dialect>(std::move(provider));
}

}  // namespace mkfan
