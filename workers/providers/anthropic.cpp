#include <algorithm>

#include "base/base64.hpp"
#include "workers/providers/dialect.hpp"
#include "workers/providers/prefix_cache.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {
namespace {

/// Newer models take only adaptive thinking, and older ones only a budget. Says whether either is on.
bool offer_thinking(value_map& fields, std::int64_t cap, const refused_fields& refused) {
  static const value adaptive{value_map{{"type", "adaptive"}, {"display", "summarized"}}};
  constexpr std::int64_t least_budget = 1024;
  const std::int64_t budget = std::max(least_budget, cap / 2);
  return refused.offer(fields, "thinking", adaptive) ||
         (budget < cap &&
          refused.offer(fields, "thinking", value_map{{"type", "enabled"}, {"budget_tokens", budget}}));
}

/// Some models think unless they are told not to, and each has one word for that. Says whether one is left.
bool offer_no_thinking(value_map& fields, const refused_fields& refused) {
  static const value disabled{value_map{{"type", "disabled"}}};
  static const value between_tools{value_map{{"type", "between_tools"}}};
  return refused.offer(fields, "thinking", disabled) || refused.offer(fields, "thinking", between_tools);
}

/// Anthropic takes only closed objects. Closing one would forbid the keys that a prompt asks for and its
/// schema does not list.
bool is_taken(const portable_schema& schema) {
  constexpr std::size_t most_optional = 24;
  constexpr std::size_t most_unions = 16;
  return schema.is_closed && !schema.is_recursive && schema.optional_properties <= most_optional &&
         schema.unions <= most_unions;
}

value image_block(const picture_part& part) {
  return value_map{{"type", "image"},
                   {"source", value_map{{"type", "base64"},
                                        {"media_type", part.shown.media_type},
                                        {"data", to_base64(*part.bytes)}}}};
}

class anthropic_dialect final : public dialect {
public:
  explicit anthropic_dialect(provider_config config)
      : dialect{std::move(config)}, is_anthropic_{host_of(provider().base_url) == "api.anthropic.com"} {}

  [[nodiscard]] http_endpoint endpoint(const std::string& key) const override {
    // Later versions of the API take no temperature for any model.
    return {
        .url = join_url(provider().base_url, "/v1/messages"),
        .headers = overlaid({"x-api-key: " + (key.empty() ? "unused" : key), "anthropic-version: 2023-06-01"},
                            provider().headers),
        .ca_file = provider().ca_file};
  }

  [[nodiscard]] value_map fields(const model_call& call, const model_history& history) const override {
    const refused_fields& refused = history.refused;
    const value_map& params = params_for(provider(), call);
    const std::string& thinking = params["thinking"].text();
    const std::int64_t cap = output_cap(provider(), call);

    value_map fields{{"max_tokens", cap}};
    value effort = params["effort"];
    bool thinks = false;
    if (thinking == "disabled" || (call.is_judge() && thinking != "adaptive")) {
      if (!offer_no_thinking(fields, refused) && !effort.truthy()) {
        effort = "low";  // The model always thinks.
      }
    } else if (call.reason || thinking == "adaptive") {
      thinks = offer_thinking(fields, cap, refused);
    }
    if (!thinks && takes_temperature(model_for(provider(), call))) {
      refused.offer(fields, "temperature", call.temperature);
    }
    if (effort.truthy()) {
      refused.offer(fields, "output_config", value_map{{"effort", effort}});
    }
    if (const auto schema = schema_to_offer(call, params, refused); schema && is_taken(*schema)) {
      fields.set(schema_field, value_map{{"type", "json_schema"}, {"schema", schema->document}});
    }
    if (has_long_prefix(call, least_cached_bytes)) {
      refused.offer(fields, mark_field, cache_control_mark());
    }
    return fields;
  }

  [[nodiscard]] bool shows_schema() const override { return is_anthropic_; }

  [[nodiscard]] std::string body(const model_call& call, const value_map& fields) const override {
    const value* form = fields.find(schema_field);
    std::string body =
        open_request(model_for(provider(), call),
                     form != nullptr ? with_path(fields, "output_config.format", *form) : fields, call);
    if (!call.system.empty()) {
      body += R"(,"system":)";
      append_system(body, call, fields);
    }
    body += R"(,"messages":[)";
    close_request(body, call, message_in_parts(call, fields, image_block));
    return body;
  }

  [[nodiscard]] std::optional<call_result> read_answer(const value& reply) const override {
    const std::string& stop = reply["stop_reason"].text();
    if (reply["content"].if_list() == nullptr && stop.empty()) {
      return std::nullopt;
    }
    call_result answer{.finish_reason = stop};
    for (const value& block : reply["content"].items()) {
      if (block["type"].text() == "text") {
        answer.text += block["text"].text();
      } else if (block["type"].text() == "thinking") {
        answer.reasoning += block["thinking"].text();
      }
    }
    return answer;
  }

  [[nodiscard]] token_usage read_usage(const value& reply) const override {
    const value& usage = reply["usage"];
    const std::int64_t cached = token_count(usage["cache_read_input_tokens"]);
    const std::int64_t written = token_count(usage["cache_creation_input_tokens"]);
    return {token_count(usage["input_tokens"]) + cached + written, token_count(usage["output_tokens"]),
            cached, written};
  }

  /// The counts in `message_delta` are totals, and replace those of `message_start`.
  [[nodiscard]] std::optional<value> join(const reply_stream& stream) const override {
    std::string text;
    std::string thinking;
    value stop_reason;
    value_map usage;
    for (const value& event : stream.events) {
      for (const value* piece : {&event["content_block"], &event["delta"]}) {
        text += (*piece)["text"].text();
        thinking += (*piece)["thinking"].text();
      }
      if (event["delta"]["stop_reason"].truthy()) {
        stop_reason = event["delta"]["stop_reason"];
      }
      const value& counts =
          event["type"].text() == "message_start" ? event["message"]["usage"] : event["usage"];
      for (const auto& [name, count] : counts.entries()) {
        if (count.truthy()) {
          usage.set(name, count);
        }
      }
    }
    if (stop_reason.is_null()) {
      return std::nullopt;
    }
    const value_list content{value_map{{"type", "thinking"}, {"thinking", thinking}},
                             value_map{{"type", "text"}, {"text", text}}};
    return value_map{{"content", content}, {"stop_reason", stop_reason}, {"usage", usage}};
  }

private:
  bool is_anthropic_;
};

}  // namespace

std::unique_ptr<dialect> make_anthropic_dialect(provider_config provider) {
  return std::make_unique<anthropic_dialect>(std::move(provider));
}

}  // namespace mkfan
