#include "workers/providers/errors.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "runtime/value/json.hpp"
#include "workers/providers/rate_headers.hpp"
#include "workers/providers/refused_fields.hpp"
#include "workers/providers/signs.hpp"

namespace mkfan {
namespace {

// "Exceeded your current quota" is not here: Gemini says it of limits that clear in a minute.
constexpr std::string_view no_money[] = {"insufficient_quota",
                                         "credit_balance_exhausted",
                                         "usage_limit_exceeded",
                                         "spend_limit_exceeded",
                                         "spend_limit_reached",
                                         "billing_error",
                                         "insufficient balance",
                                         "used all available credits",
                                         "you have reached your specified",
                                         "credit balance is too low",
                                         "budget_exceeded",
                                         "billing_hard_limit_reached",
                                         "monthly spending cap",
                                         "prepayment credits are depleted"};
constexpr std::string_view no_allowance_today[] = {"perday",     "per-day",     "limit: 0,",
                                                   "limit: 0\"", "limit: 0\\n", "limit: 0 "};
constexpr std::string_view bad_key[] = {"invalid_api_key", "api key not valid", "api_key_invalid",
                                        "incorrect api key"};
constexpr std::string_view bad_model[] = {"model_not_found",   "model not found",
                                          "model not exist",   "invalid_model",
                                          "not a valid model", "supported api model names"};
constexpr std::string_view against_policy[] = {"responsibleaipolicyviolation",       // Azure
                                               "\"content_filter\"",                 // Azure, Moonshot
                                               "content_policy_violation",           // OpenAI
                                               "violating our usage policy",         // OpenAI
                                               "content filtering policy",           // Anthropic
                                               "content exists risk",                // DeepSeek
                                               "prohibited_content",                 // Gemini
                                               "content violates usage guidelines",  // xAI
                                               "flagged_input",                      // OpenRouter
                                               "data_inspection_failed",             // Alibaba
                                               "unsafe or sensitive content"};       // Z.ai
constexpr std::string_view prompt_too_long[] = {
    "context_length_exceeded",  // OpenAI, Groq, Cerebras
    "context length exceeded",
    "maximum context length",                    // OpenAI, DeepSeek, Mistral, OpenRouter, vLLM
    "exceeds the context window",                // OpenAI
    "input tokens exceed the configured limit",  // OpenAI
    "string_above_max_length",                   // OpenAI
    "request too large",                         // OpenAI and Groq: more than a whole minute's tokens
    "prompt is too long",                        // Anthropic
    "prompt too long",
    "exceed context limit",                                                             // Anthropic
    "request_too_large",                                                                // Anthropic
    "input is too long",                                                                // Bedrock
    "exceeds the maximum number of tokens allowed",                                     // Gemini
    "request payload size exceeds",                                                     // Gemini
    "maximum prompt length",                                                            // xAI
    "reduce the length of the messages",                                                // Groq
    "too many tokens:",                                                                 // Cohere
    "exceeded model token limit",                                                       // Moonshot
    "context window exceeds limit",                                                     // MiniMax
    "prompt exceeds max length",                                                        // Z.ai
    "range of input length should be",                                                  // Alibaba
    "model_max_prompt_tokens_exceeded",                                                 // GitHub
    "longer than the maximum model length",                                             // vLLM
    "context length is only",                                                           // vLLM
    "longer than the model's context length",                                           // SGLang, Together
    "exceeds the maximum allowed length",                                               // SGLang
    "`inputs` tokens + `max_new_tokens`",                                               // TGI
    "`inputs` must have less than",                                                     // TGI
    "exceed_context_size_error",                                                        // llama.cpp
    "exceeds the available context size",                                               // llama.cpp
    "greater than the context length",                                                  // LM Studio
    "context length of only",                                                           // LM Studio
    "exceeds the context length",                                                       // Ollama
    "longer than the context length"};                                                  // Ollama
constexpr std::string_view no_system_role[] = {"does not support 'system'",             // OpenAI
                                               "developer instruction is not enabled",  // Gemma at Google
                                               "system role not supported",  // Gemma's chat template
                                               "roles must alternate",       // Mistral's
                                               "roles are supported, got system",
                                               "only user and assistant roles",
                                               "role 'system' is not supported",
                                               "system role is not supported",
                                               "system messages are not",
                                               "system message is not",
                                               "support system message",
                                               "support system prompt"};
constexpr std::string_view output_cap_names[] = {
    "max_tokens",    "max_completion_tokens", "max_new_tokens",     "maxoutputtokens",
    "output tokens", "in the completion",     "for the completion", "in the output"};
constexpr std::string_view name_unknown[] = {"unsupported",   "not support", "unknown",
                                             "unrecognized",  "unexpected",  "extra_forbidden",
                                             "not permitted", "deprecated"};
constexpr std::string_view value_unwelcome[] = {"not allowed", "may only",       "must be",
                                                "should be",   "does not match", "instead of {"};
constexpr std::string_view schema_names[] = {"schema",
                                             "response_format",
                                             "response format",
                                             "responseformat",
                                             "response_mime_type",
                                             "response mime type",
                                             "structured output",
                                             "structured_output",
                                             "structured-output",
                                             "json mode",
                                             "grammar",
                                             "guided decoding",
                                             "guided_json",
                                             "constrained decoding",
                                             "output_config.format",
                                             "output_format",
                                             "output format",
                                             "chatrequest.format",                    // Ollama before 0.5
                                             "invalid format",                        // Ollama
                                             "required for format",                   // Ollama
                                             "can handle the requested parameters"};  // OpenRouter
constexpr std::string_view mark_names[] = {"cache_control", "prompt_cache_breakpoint"};

/// The object or string that describes the error.
const value& unwrap(const value& document) {
  const value& outer = document.items().empty() ? document : document.items().front();
  const value_list& choices = outer["choices"].items();
  const value& error = choices.empty() || outer["error"].truthy() ? outer["error"] : choices.front()["error"];
  return error.truthy() ? error : outer;
}

std::string message_of(const value& error, std::string_view body) {
  for (const value* said : {&error["message"], &error["detail"]}) {
    if (said->truthy()) {
      return said->if_string() != nullptr ? said->text() : to_json(*said);
    }
  }
  return error.if_string() != nullptr ? error.text() : to_valid_utf8(body);
}

/// Validators repeat the request under `input`. A row's words must not pass for the provider's.
value without_echoes(const value& error) {
  if (error.if_list() != nullptr) {
    value_list items;
    std::ranges::transform(error.items(), std::back_inserter(items), without_echoes);
    return items;
  }
  value_map fields;
  for (const auto& [name, content] : error.entries()) {
    if (name != "input") {
      fields.set(name, without_echoes(content));
    }
  }
  return error.if_map() != nullptr ? value{std::move(fields)} : error;
}

/// An error that came with 200 and has no code of its own is taken for a gateway's.
int inner_status(const value& error) {
  const std::int64_t code = error["code"].integer_or(0);
  if (code >= 400 && code < 600) {
    return static_cast<int>(code);
  }
  return error["code"].text() == "rate_limit_exceeded" || error["type"].text() == "rate_limit_error" ? 429
                                                                                                     : 502;
}

call_status classify_rate_limit(const provider_error& error) {
  return shows(error.evidence, no_allowance_today) ? call_status::fatal : call_status::throttled;
}

/// Where `word` stands by itself in `text`, or npos.
std::size_t find_word(std::string_view text, std::string_view word) {
  const auto is_word = [&](std::size_t at) {
    return at < text.size() && word_length(text.substr(at, 1)) != 0;
  };
  std::size_t at = text.find(word);
  while (at != text.npos && (is_word(at - 1) || is_word(at + word.size()))) {
    at = text.find(word, at + 1);
  }
  return at;
}

/// Where a complaint first names `field`, in any of the ways that providers do.
std::size_t first_mention(std::string_view complaint, const std::string& field) {
  std::string joined = ascii_lower(field);
  const std::size_t as_sent = find_word(complaint, joined);
  std::erase(joined, '_');
  if (field == "output_config" || field == "think") {
    joined = field == "think" ? "thinking" : "effort";
  }
  return std::min(as_sent, find_word(complaint, joined));
}

}  // namespace

provider_error read_error(int http_status, const value& document, std::string_view body) {
  const value inner = without_echoes(unwrap(document));
  provider_error error{.status = http_status / 100 == 2 ? inner_status(inner) : http_status,
                       .message = message_of(inner, body),
                       .param = inner["param"].text()};
  error.evidence = ascii_lower(inner.if_map() != nullptr ? to_json(inner) : error.message);
  for (const value& detail : inner["details"].items()) {
    if (const auto wait = parse_wait(detail["retryDelay"].text())) {
      error.retry_after = wait;
    }
  }
  return error;
}

bool is_too_long(const provider_error& error) {
  return error.status == 413 || shows(error.evidence, prompt_too_long);
}

bool blames_output_cap(const provider_error& error) {
  return shows(error.evidence, output_cap_names);
}

bool rejects_key(const provider_error& error) {
  return error.status == 401 || shows(error.evidence, bad_key);
}

bool refuses_system_message(const provider_error& error) {
  return shows(error.evidence, no_system_role);
}

bool refuses_schema(const provider_error& error, bool names_another_field) {
  // Local servers say it with a 500, and OpenRouter with a 404.
  constexpr int statuses[] = {400, 404, 422, 500, 501};
  if (std::ranges::count(statuses, error.status) == 0 || is_too_long(error) ||
      shows(error.evidence, against_policy) || (names_another_field && !error.param.empty())) {
    return false;
  }
  return shows(error.evidence, schema_names) ||
         (!names_another_field && error.evidence.find("output_config") != std::string::npos);
}

bool may_pass(const provider_error& error) {
  return (error.status == 403 || error.status == 404 || error.status == 405) &&
         !shows(error.evidence, no_money) && !shows(error.evidence, bad_key) &&
         !shows(error.evidence, bad_model);
}

call_status classify(const provider_error& error) {
  if (is_too_long(error)) {
    return call_status::failed;
  }
  if (shows(error.evidence, against_policy)) {
    return call_status::refused;
  }
  if (shows(error.evidence, no_money) || shows(error.evidence, bad_key) || shows(error.evidence, bad_model)) {
    return call_status::fatal;
  }
  switch (error.status) {
    case 429:
      return classify_rate_limit(error);
    case 402:  // OpenRouter's means "wait" when it says for how long.
      return error.retry_after ? call_status::throttled : call_status::fatal;
    case 408:
    case 409:
      return call_status::transient;
    case 401:
    case 403:
    case 404:
    case 405:
    case 407:
      return call_status::fatal;
    default:
      break;
  }
  if (error.status < 400) {  // A redirect. Following it would hand the key to another address.
    return call_status::fatal;
  }
  return error.status >= 500 ? call_status::transient : call_status::failed;
}

std::optional<std::string> find_refused_field(const provider_error& error, const value_map& sent) {
  // No two services word this alike, and OpenAI answers 403.
  if (sent.contains("logprobs") && (error.status == 400 || error.status == 403 || error.status == 422) &&
      ascii_lower(error.message + error.param).find("logprobs") != std::string::npos) {
    return "logprobs";
  }
  if ((error.status != 400 && error.status != 422) || is_too_long(error)) {
    return std::nullopt;
  }
  if (sent.contains(mark_field) && shows(error.evidence, mark_names)) {
    return mark_field;
  }
  const std::string complaint = ascii_lower(error.param.empty() ? error.message : error.param);
  const bool unknown = shows(error.evidence, name_unknown);
  const bool unwelcome = shows(error.evidence, value_unwelcome);
  std::optional<std::string> field;
  std::size_t earliest = std::string::npos;
  for (const auto& [name, content] : sent) {
    const std::size_t at = first_mention(complaint, name);
    // Another name does not fix a cap that is out of range. A gateway's `provider` says who may see the data.
    const bool is_refused =
        unknown || (unwelcome && !is_cap_field(name)) || name.starts_with("prompt_cache_");
    if (at < earliest && name != "provider" && is_refused) {
      earliest = at;
      field = name;
    }
  }
  return field;
}

}  // namespace mkfan
