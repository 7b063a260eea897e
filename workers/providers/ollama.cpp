#include <algorithm>
#include <bit>

#include "base/base64.hpp"
#include "runtime/value/json.hpp"
#include "workers/providers/dialect.hpp"
#include "workers/providers/logprobs.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {
namespace {

/// Fields of the request itself. Every other one goes under `options`.
constexpr std::string_view request_fields[] = {"think", "format", "keep_alive", "logprobs", "top_logprobs"};
/// Ollama loads a model again whenever one of these options changes, so a judge keeps its tier's.
constexpr std::string_view loading_fields[] = {"num_ctx",  "num_batch",  "num_gpu",   "main_gpu",
                                               "use_mmap", "num_thread", "keep_alive"};

/// No tokenizer makes more tokens than bytes. Each new size reloads the model, so there are few of them.
/// Ollama lowers a window that is larger than the model's own.
std::int64_t window_for(const model_call& call, std::int64_t cap) {
  constexpr std::size_t chat_template_tokens = 512;
  constexpr std::size_t picture_tokens = 4096;
  constexpr std::size_t smallest = 8192;
  const std::size_t most_tokens = call.system.size() + call.user.size() +
                                  call.pictures.size() * picture_tokens + chat_template_tokens +
                                  static_cast<std::size_t>(cap);
  return static_cast<std::int64_t>(std::bit_ceil(std::max(smallest, most_tokens)));
}

value_map message_with_pictures(const model_call& call) {
  value_list images;
  for (const picture_part& part : call.pictures) {
    images.emplace_back(to_base64(*part.bytes));
  }
  return images.empty() ? value_map{} : value_map{{"content", call.user}, {"images", std::move(images)}};
}

value as_format(const value& response_format) {
  const value& schema = response_format["json_schema"]["schema"];
  return response_format["type"].text() == "json_object" ? value{"json"} : schema;
}

/// Lays `params` over `fields`, in Ollama's words where they are in OpenAI's, and with `options` unpacked.
void add_params(value_map& fields, const value_map& params) {
  for (const auto& [name, content] : params) {
    if (name == "options") {
      add_params(fields, content.entries());
    } else if (name == "reasoning_effort") {
      fields.set("think", content.text() == "none" ? value{false} : content);
    } else if (name == "response_format") {
      fields.set("format", as_format(content));
    } else if (name == "stop" && content.if_string() != nullptr) {
      fields.set(name, value_list{content});
    } else if (name != "num_predict" && name != "stream" && !is_cap_field(name)) {
      fields.set(name, content);
    }
  }
}

class ollama_dialect final : public dialect {
public:
  using dialect::dialect;

  [[nodiscard]] http_endpoint endpoint(const std::string& key) const override {
    std::string root = join_url(provider().base_url, "");
    for (const std::string_view api : {"/v1", "/api"}) {  // Other programs want the address with these.
      if (root.ends_with(api) && !root.ends_with("/" + std::string{api})) {
        root.resize(root.size() - api.size());
      }
    }
    return {.url = join_url(root, "/api/chat"),
            .headers = key.empty() ? provider().headers
                                   : overlaid({"Authorization: Bearer " + key}, provider().headers),
            .ca_file = provider().ca_file};
  }

  [[nodiscard]] value_map fields(const model_call& call, const model_history& history) const override {
    const std::int64_t cap = output_cap(provider(), call);
    value_map wanted{{"num_ctx", std::max(window_for(call, cap), history.window)},
                     {"temperature", call.temperature}};
    if (call.is_judge()) {
      add_judge_fields(wanted, call);
    } else if (call.reason) {
      wanted.set("think", true);
    }
    if (wants_logprobs(call)) {
      wanted.set("logprobs", true);
    }
    add_params(wanted, params_for(provider(), call));

    value_map fields{{"max_tokens", cap}};
    for (const auto& [name, content] : wanted) {
      if (!content.is_null()) {
        history.refused.offer(fields, name, content);
      }
    }
    if (const auto schema = schema_to_offer(call, wanted, history.refused); schema && !call.reason) {
      fields.set(schema_field, schema->document);
    }
    return fields;
  }

  [[nodiscard]] std::string body(const model_call& call, const value_map& fields) const override {
    // Left to itself, Ollama drops the part of a prompt that does not fit, before or while it answers.
    value_map request{{"stream", false}, {"truncate", false}, {"shift", false}};
    value_map options;
    for (const auto& [name, content] : fields) {
      const bool is_option = std::ranges::count(request_fields, name) == 0;
      if (name == schema_field) {
        request.set("format", content);
      } else {
        (is_option ? options : request).set(is_cap_field(name) ? "num_predict" : name, content);
      }
    }
    request.set("options", std::move(options));
    return chat_request(model_for(provider(), call), request, call, message_with_pictures(call));
  }

  [[nodiscard]] std::optional<call_result> read_answer(const value& reply) const override {
    const value& message = reply["message"];
    if (message.if_map() == nullptr) {
      return std::nullopt;
    }
    return call_result{.text = message["content"].text(),
                       .reasoning = message["thinking"].text(),
                       .finish_reason = reply["done"].truthy() ? reply["done_reason"].text() : unfinished,
                       .rated_tokens = read_rated_tokens(reply["logprobs"])};
  }

  /// The prompt's count includes what Ollama had cached.
  [[nodiscard]] token_usage read_usage(const value& reply) const override {
    return {token_count(reply["prompt_eval_count"]), token_count(reply["eval_count"])};
  }

  /// The last line has all but the text.
  [[nodiscard]] std::optional<value> join(const reply_stream& stream) const override {
    if (stream.events.empty() || !stream.events.back()["done"].truthy()) {
      return std::nullopt;
    }
    std::string content;
    std::string thinking;
    for (const value& event : stream.events) {
      content += event["message"]["content"].text();
      thinking += event["message"]["thinking"].text();
    }
    return with_path(stream.events.back().entries(), "message",
                     value_map{{"content", content}, {"thinking", thinking}});
  }

private:
  void add_judge_fields(value_map& fields, const model_call& call) const {
    value_map of_tier;
    add_params(of_tier, provider().tier(call.tier).params);
    for (const std::string_view name : loading_fields) {
      const value* content = of_tier.find(name);
      if (content != nullptr && model_for(provider(), call) == provider().tier(call.tier).model) {
        fields.set(std::string{name}, *content);
      }
    }
    fields.set("format", "json");
    fields.set("think", false);
  }
};

}  // namespace

std::unique_ptr<dialect> make_ollama_dialect(provider_config provider) {
  return std::make_unique<ollama_dialect>(std::move(provider));
}

}  // namespace mkfan
