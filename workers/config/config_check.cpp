#include "workers/config/config_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "runtime/check/shape.hpp"
#include "workers/config/headers.hpp"
#include "workers/config/route_check.hpp"
#include "workers/http/message.hpp"

namespace mkfan {
namespace {

using enum field_type;

struct number_range {
  double least = 0;
  double most = 0;
};

// Wide enough for any real use, and narrow enough that no sum of times or costs overflows.
constexpr number_range rates{0.001, 1e12};
constexpr number_range seconds{0.001, 86'400};
constexpr number_range retry_counts{0, 1000};
constexpr number_range milliseconds{0, 3'600'000};
constexpr number_range dollars{0, 1e6};
constexpr number_range token_counts{1, 1e7};

void check_number(findings& found, const yaml_path& path, const value& content, number_range range) {
  const double number = content.number_or(-1);
  if (!(number >= range.least && number <= range.most)) {
    found.at_value(
        path, severity::error, "invalid-value",
        fmt::format("'{}' must be a number from {} to {}", path.steps.back(), range.least, range.most),
        "write it in plain digits, as in 5000 or 0.25: no quotes, unit, comma or exponent");
  }
}

void check_optional_number(findings& found, const yaml_path& path, const value& block, const char* name,
                           number_range range) {
  if (!block[name].is_null()) {
    check_number(found, path / name, block[name], range);
  }
}

void check_optional_count(findings& found, const yaml_path& path, const value& block, const char* name,
                          number_range range) {
  const field whole{name, count, static_cast<std::int64_t>(range.least)};
  if (!block[name].is_null() && check_field(found, path / name, block[name], whole)) {
    check_number(found, path / name, block[name], range);
  }
}

void check_limits(findings& found, const yaml_path& path, const value& limits) {
  static const shape expected{
      "'limits'", {{"requests_per_minute"}, {"tokens_per_minute"}, {"retries"}, {"timeout_seconds"}}};
  check_shape(found, path, limits, expected);
  check_optional_number(found, path, limits, "requests_per_minute", rates);
  check_optional_number(found, path, limits, "tokens_per_minute", rates);
  check_optional_count(found, path, limits, "retries", retry_counts);
  check_optional_number(found, path, limits, "timeout_seconds", seconds);
}

void check_batch(findings& found, const yaml_path& path, const value& batch) {
  static const shape expected{"'batch'", {{"poll_seconds"}, {"price_share"}}};
  check_shape(found, path, batch, expected);
  check_optional_number(found, path, batch, "poll_seconds", seconds);
  check_optional_number(found, path, batch, "price_share", {0.01, 1});
}

/// `other` is the field that it has besides its amounts.
void check_price(findings& found, const yaml_path& path, const value& price, const field& other) {
  const shape expected{"a price",
                       {{.name = "input", .if_missing = "give the USD per million input tokens"},
                        {.name = "output", .if_missing = "give the USD per million output tokens"},
                        {"cached_input"},
                        {"cache_write"},
                        other}};
  check_shape(found, path, price, expected);
  for (const char* side : {"input", "output", "cached_input", "cache_write"}) {
    if (const value* amount = price.entries().find(side)) {
      check_number(found, path / side, *amount, dollars);
    }
  }
}

void check_prices(findings& found, const yaml_path& path, const value& prices) {
  for (const auto& [model, price] : prices.entries()) {
    check_price(found, path / model, price, {"long_prompts", list});
    std::size_t index = 0;
    for (const value& tier : price["long_prompts"].items()) {
      check_price(found, path / model / "long_prompts" / index++, tier,
                  {"above", count, 1, {}, "give the input tokens above which this price holds"});
    }
  }
}

void check_tiers(findings& found, const yaml_path& path, const value& tiers) {
  constexpr std::string_view remedy = "name a model for each of fast, balanced and reasoning";
  static const shape expected{
      "'tiers'",
      {{"fast", any, 0, {}, remedy}, {"balanced", any, 0, {}, remedy}, {"reasoning", any, 0, {}, remedy}}};
  check_shape(found, path, tiers, expected);
  for (const auto& [tier, model] : tiers.entries()) {
    if (model.if_string() != nullptr && trim(model.text()).empty()) {
      found.at_value(path / tier, severity::error, "invalid-value", fmt::format("'{}' names no model", tier),
                     std::string{remedy});
    }
  }
}

/// These would change what is asked or billed behind the back of the cost cap.
bool is_reserved_param(const std::string& name, const value& content) {
  return name == "model" || name == "messages" || (name == "stream" && content.truthy()) ||
         (name == "n" && content.number_or(1) != 1);
}

void check_params(findings& found, const yaml_path& path, const value& params) {
  static const shape expected{
      "'params'", {{"fast", map}, {"balanced", map}, {"reasoning", map}, {"judge", map}}, true};
  check_shape(found, path, params, expected);
  for (const auto& [tier, fields] : params.entries()) {
    check_optional_count(found, path / tier, fields, "max_tokens", token_counts);
    check_optional_count(found, path / tier, fields, "max_completion_tokens", token_counts);
    for (const auto& [name, content] : fields.entries()) {
      if (is_reserved_param(name, content)) {
        found.at_key(
            path / tier / name, severity::error, "invalid-value",
            fmt::format("'{}' cannot be a param: each call asks the tier's model for one whole reply", name),
            "remove it");
      }
    }
  }
}

void check_finish_reasons(findings& found, const yaml_path& path, const value& reasons) {
  if (std::ranges::any_of(reasons.items(), [](const value& reason) { return reason.text().empty(); })) {
    found.at_value(path, severity::error, "invalid-value", "each of 'finish_reasons' must be text",
                   "write them as the provider does, as in finish_reasons: [\"finished\"]");
  }
}

/// Some keys are spelled like names, but a name that long is not written in mixed case with digits.
bool is_variable_name(std::string_view name) {
  constexpr std::size_t shortest_key = 24;
  const auto has = [&](std::string_view any_of) { return name.find_first_of(any_of) != name.npos; };
  return word_length(name) == name.size() &&
         !(name.size() >= shortest_key && has("0123456789") && has("abcdefghijklmnopqrstuvwxyz"));
}

void check_addresses(findings& found, const yaml_path& path, const value& given) {
  const auto check = [&](const yaml_path& at, const value& url) {
    if (host_of(url.text()).empty()) {
      found.at_value(at, severity::error, "invalid-value", "'base_url' is not an http or https URL",
                     "write it in full, as in http://localhost:11434/v1");
    }
  };
  for (std::size_t index = 0; index < given.items().size(); ++index) {
    check(path / index, given.items()[index]);
  }
  if (given.items().empty() && !given.is_null() && given != value{""}) {
    check(path, given);
  }
}

void check_address_and_key(findings& found, const yaml_path& path, const value& block) {
  check_addresses(found, path / "base_url", block["base_url"]);
  if (!is_variable_name(block["api_key_env"].text())) {
    found.at_value(path / "api_key_env", severity::error, "invalid-value",
                   "'api_key_env' must be the name of a variable, not a key or a reference",
                   "write a name such as OPENAI_API_KEY here, and NAME=key in .env");
  }
}

/// `check_shape` quotes text that stands in the place of a map, and here that text may be a key.
bool check_block(findings& found, const yaml_path& path, const value& content, const shape& expected) {
  if (content.if_string() == nullptr) {
    return check_shape(found, path, content, expected);
  }
  found.at_value(path, severity::error, "invalid-value",
                 fmt::format("{} must be a map, but this is text", expected.noun), advise("keys-in-env"));
  return false;
}

void warn_of_unread_anthropic_params(findings& found, const yaml_path& path, const value& params) {
  for (const auto& [tier, fields] : params.entries()) {
    for (const auto& [name, content] : fields.entries()) {
      const bool is_read = name == "thinking" ? content.text() == "adaptive" || content.text() == "disabled"
                                              : name == "effort" || name == "max_tokens" ||
                                                    name == "max_completion_tokens" ||
                                                    (name == "response_format" && content.is_null());
      if (!is_read) {
        found.at_key(path / tier / name, severity::warning, "unread-param",
                     fmt::format("this '{}' is not sent to Anthropic's API", name),
                     "its params are max_tokens, effort, and thinking: adaptive or disabled");
      }
    }
  }
}

void check_ollama_fields(findings& found, const yaml_path& path, const value& fields) {
  check_optional_count(found, path, fields, "num_predict", token_counts);
  check_optional_count(found, path, fields, "num_ctx", token_counts);
  for (const char* name : {"truncate", "shift"}) {
    if (fields[name].truthy()) {
      found.at_key(
          path / name, severity::error, "invalid-value",
          fmt::format("'{}' cannot be a param: it lets Ollama drop part of a prompt in silence", name),
          "remove it");
    }
  }
}

void check_ollama_params(findings& found, const yaml_path& path, const value& params) {
  for (const auto& [tier, fields] : params.entries()) {
    check_ollama_fields(found, path / tier, fields);
    const value& options = fields["options"];
    if (!options.is_null() && check_field(found, path / tier / "options", options, {"options", map})) {
      check_ollama_fields(found, path / tier / "options", options);
    }
  }
}

void check_provider(findings& found, const std::string& name, const value& block) {
  static const shape remote{
      "a provider",
      {{"tiers", map, 0, {}, "add tiers: {fast: MODEL, balanced: MODEL, reasoning: MODEL}"},
       {"api_key_env", text},
       {"api_key_file", text},
       {"base_url"},
       {"headers"},
       {"fallback", text},
       {"protocol", choice, 0, "auto|openai_compat|anthropic|ollama"},
       {"judge"},
       {"finish_reasons", list},
       {"shows_schema", flag},
       {"params", map},
       {"batch", map},
       {"limits", map},
       {"prices", map}},
      true};
  static const shape simulated{
      "the provider 'sim'",
      {{"tiers", map}, {"judge"}, {"params", map}, {"limits", map}, {"prices", map}, {"latency_ms"}},
      true};
  const yaml_path path{"providers", name};
  if (!check_block(found, path, block, name == "sim" ? simulated : remote)) {
    return;
  }
  check_address_and_key(found, path, block);
  check_routes(found, name);
  check_headers(found, path / "headers", block["headers"]);
  check_finish_reasons(found, path / "finish_reasons", block["finish_reasons"]);
  check_optional_count(found, path, block, "latency_ms", milliseconds);
  for (const auto& [part, check] : {std::pair{"tiers", &check_tiers}, std::pair{"params", &check_params},
                                    std::pair{"limits", &check_limits}, std::pair{"prices", &check_prices}}) {
    if (block[part].if_map() != nullptr) {
      check(found, path / part, block[part]);
    }
  }
  if (block["batch"].if_map() != nullptr && speaks_ollama(name, block)) {
    found.at_key(path / "batch", severity::error, "invalid-value", "Ollama has no batch API",
                 "remove 'batch'");
  } else if (block["batch"].if_map() != nullptr) {
    check_batch(found, path / "batch", block["batch"]);
  }
  if (speaks_anthropic(name, block)) {
    warn_of_unread_anthropic_params(found, path / "params", block["params"]);
  } else if (speaks_ollama(name, block)) {
    check_ollama_params(found, path / "params", block["params"]);
  }
}

bool leaves_protocol_open(const value& block) {
  return block["protocol"].text().empty() || block["protocol"].text() == "auto";
}

}  // namespace

bool speaks_anthropic(const std::string& name, const value& block) {
  return block["protocol"].text() == "anthropic" || (name == "anthropic" && leaves_protocol_open(block));
}

bool speaks_ollama(const std::string& name, const value& block) {
  return block["protocol"].text() == "ollama" ||
         (name == "local" && leaves_protocol_open(block) && !block["base_url"].truthy());
}

std::vector<diagnostic> check_config(const yaml_document& document) {
  static const shape expected{"a runtime config",
                              {{"active", text, 0, {}, "name the provider to use, as in 'active: openai'"},
                               {"providers", map},
                               {"tools", map},
                               {"bindings", map}},
                              true};
  findings found{document};
  check_block(found, {}, document.root, expected);
  for (const auto& [name, block] : document.root["providers"].entries()) {
    check_provider(found, name, block);
  }
  return found.take();
}

}  // namespace mkfan
