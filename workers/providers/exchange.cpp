#include "workers/providers/exchange.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "runtime/value/json.hpp"
#include "workers/http/proxy.hpp"
#include "workers/http/redaction.hpp"
#include "workers/providers/ending.hpp"
#include "workers/providers/errors.hpp"
#include "workers/providers/logprobs.hpp"
#include "workers/providers/providers.hpp"
#include "workers/providers/reply_json.hpp"
#include "workers/providers/reply_stream.hpp"
#include "workers/providers/web_page.hpp"

namespace mkfan {
namespace {

model_call with_system_in_user(model_call call) {
  if (!call.system.empty()) {
    call.shared_bytes += call.system.size() + 2;
    call.user = std::exchange(call.system, {}) + "\n\n" + call.user;
  }
  return call;
}

/// The provider would bill the schema twice, and the system message's copy would tell the model nothing more.
bool repeats_schema(const dialect& api, const model_call& call, const value_map& fields) {
  if (!fields.contains(schema_field) || !api.provider().shows_schema.value_or(api.shows_schema())) {
    return false;
  }
  const std::optional<portable_schema> offered = make_portable(call.schema);
  return offered && offered->is_whole;
}

call_result without_reply(const http_reply& reply) {
  switch (reply.failure) {
    case http_failure::misconfigured:
      return {.status = call_status::fatal, .text = reply.cause};
    case http_failure::too_large:
      return {.status = call_status::failed, .text = reply.cause};
    default:
      return {.status = call_status::transient, .text = reply.cause};
  }
}

/// A gateway's 502 or 504, like its 520 and 524, says that it lost the model's server, which may have gone
/// on.
delivery delivery_of(const http_reply& reply, const exchange_result& exchange) {
  const call_result& result = exchange.result;
  if (reply.failure == http_failure::unreachable || reply.failure == http_failure::misconfigured) {
    return delivery::not_sent;
  }
  const bool lost_behind =
      reply.status == 502 || reply.status == 504 || reply.status == 520 || reply.status == 524;
  const bool lost_inside =
      exchange.stream_broke_off || (reply.status / 100 == 2 && result.status == call_status::transient);
  const bool is_lost = reply.failure != http_failure::none || lost_behind || lost_inside;
  return is_lost && result.usage.total() == 0 ? delivery::unknown : delivery::answered;
}

/// As OpenRouter states it. With the user's own key, `cost` is only its fee, and the model's maker bills the
/// rest.
std::optional<std::int64_t> stated_charge(const value& usage) {
  constexpr double most_usd = 1e6;
  const double own = usage["cost"].number_or(-1);
  const bool may_be_own_key = usage["is_byok"].is_null() || usage["is_byok"].truthy();
  const double upstream = may_be_own_key ? usage["cost_details"]["upstream_inference_cost"].number_or(0) : 0;
  if (own >= 0 && upstream >= 0 && own + upstream <= most_usd) {
    return std::llround((own + upstream) * nanos_per_usd);
  }
  return std::nullopt;
}

call_result with_usage(call_result answer, const model_call& call, token_usage billed) {
  // A server that reports no usage must not slip past the cost cap.
  answer.usage = billed.total() != 0
                     ? billed
                     : token_usage{estimate_tokens(call.system.size() + call.user.size()),
                                   estimate_tokens(answer.text.size() + answer.reasoning.size())};
  if (answer.status == call_status::refused && answer.text.empty()) {
    answer.text = "the model declined to answer";
  }
  return answer;
}

/// JSON mode allows only blanks after the object, and some models write them until they are stopped.
bool ran_on_in_blanks(const call_result& answer, const value_map& fields) {
  const bool json_mode = fields.contains("format") || fields.contains(schema_field) ||
                         fields["response_format"]["type"].text().starts_with("json");
  const bool was_stopped = answer.finish_reason == "length" || answer.finish_reason == unfinished;
  return json_mode && was_stopped && trim(answer.text).size() < trim_start(answer.text).size() &&
         parse_json(answer.text).value_or(value{}).if_map() != nullptr;
}

std::string describe(const provider_error& error, const http_reply& reply) {
  if (reply.status / 100 == 3) {
    return fmt::format("HTTP {}: redirected to {}; set base_url to the final address", reply.status,
                       reply.header("location"));
  }
  if (reply.status == 407) {
    return fmt::format("HTTP 407: {}", proxy_wants_password(reply.proxy));
  }
  if (is_web_page(reply.body)) {
    return fmt::format("HTTP {} with a web page, as from {}, a gateway or a wrong base_url: {}", reply.status,
                       reply.proxy.empty() ? "a proxy" : reply.proxy, visible_text(reply.body));
  }
  if (trim(error.message).empty()) {
    return fmt::format("HTTP {} with an empty reply", reply.status);
  }
  const bool claims_success = reply.status / 100 == 2;
  return fmt::format("HTTP {}{}: {}", reply.status, claims_success ? " without an answer" : "",
                     error.message);
}

/// OpenAI and Anthropic can say outright whether a retry is worth making.
call_status with_retry_advice(call_status status, std::string_view should_retry) {
  if (status == call_status::transient && should_retry == "false") {
    return call_status::failed;
  }
  return status == call_status::failed && should_retry == "true" ? call_status::transient : status;
}

std::string cap_remedy(const provider_config& provider, const model_call& call) {
  return fmt::format("; the output cap is {}: set a lower max_tokens under params.{}",
                     output_cap(provider, call), call.is_judge() ? "judge" : to_string(call.tier));
}

exchange_result from_error(const sent_request& request, const http_reply& reply, const value& document,
                           wall_time now) {
  provider_error error = read_error(reply.status, document, reply.body);
  if (const auto wait = read_retry_after(reply, now)) {
    error.retry_after = wait;
  }
  call_result result{
      .status = classify(error), .text = describe(error, reply), .retry_after = error.retry_after};
  if (!request.call.system.empty() && refuses_system_message(error)) {
    result.status = call_status::adjusted;
    result.text = "the model takes no system message, so that text now leads the user's: " + result.text;
    return {.result = std::move(result), .system_was_refused = true};
  }
  auto field = result.status == call_status::failed || error.status == 403
                   ? find_refused_field(error, request.fields)
                   : std::nullopt;
  if (request.fields.contains(schema_field) && refuses_schema(error, field.has_value())) {
    field = schema_field;
  }
  if (!field) {
    result.status = with_retry_advice(result.status, reply.header("x-should-retry"));
    result.may_pass = may_pass(error);
    const bool failed = result.status == call_status::failed;
    result.too_long = failed && is_too_long(error);
    const bool is_fatal = result.status == call_status::fatal;
    return {.result = std::move(result),
            .cap_is_at_fault = failed && blames_output_cap(error),
            .key_was_rejected = is_fatal && rejects_key(error)};
  }
  if (is_cap_field(*field) && request.cap_was_refused) {
    result.status = call_status::fatal;
    result.text = "the model takes no output cap, so its cost cannot be bounded: " + result.text;
    return {std::move(result)};
  }
  result.status = call_status::adjusted;
  result.text = fmt::format("the model refused the field '{}': {}", *field, result.text);
  return {std::move(result), *field};
}

exchange_result from_document(const dialect& api, const sent_request& request, const http_reply& reply,
                              const value& document, wall_time now) {
  const token_usage billed = api.read_usage(document);
  if (reply.status / 100 == 2 && !document["error"].truthy()) {
    if (std::optional<call_result> answer = api.read_answer(document)) {
      if (ran_on_in_blanks(*answer, request.fields)) {
        answer->finish_reason = "stop";
      }
      answer->nano_usd = stated_charge(document["usage"]);
      return {with_usage(std::move(*answer), request.call, billed)};
    }
  }
  exchange_result exchange = from_error(request, reply, document, now);
  exchange.result.usage = billed;
  exchange.result.nano_usd = stated_charge(document["usage"]);
  return exchange;
}

exchange_result from_stream(const dialect& api, const sent_request& request, const http_reply& reply,
                            const reply_stream& stream, wall_time now) {
  if (!stream.error.is_null()) {
    exchange_result exchange = from_document(api, request, reply, stream.error, now);
    exchange.stream_broke_off = !stream.events.empty();
    return exchange;
  }
  if (const std::optional<value> whole = stream.is_damaged ? std::nullopt : api.join(stream)) {
    return from_document(api, request, reply, *whole, now);
  }
  // What it has said of usage so far is not the bill, so none is reported.
  return {.result = {.status = call_status::transient,
                     .text = "the server streamed its reply, and the stream broke off before the end"},
          .stream_broke_off = true};
}

exchange_result from_reply(const dialect& api, const sent_request& request, const http_reply& reply,
                           wall_time now) {
  const value document = parse_reply_json(reply.body);
  if (const auto stream = document.is_null() ? read_stream(reply.body) : std::nullopt;
      stream && (reply.status / 100 == 2 || !stream->error.is_null())) {
    return from_stream(api, request, reply, *stream, now);
  }
  return from_document(api, request, reply, document, now);
}

}  // namespace

sent_request request_for(const dialect& api, const model_call& call, const model_history& history) {
  const refused_fields& refused = history.refused;
  sent_request sent{
      .fields = api.fields(call, history),
      .call = call,
      .cap_was_refused = refused.contains("max_tokens", {}) || refused.contains("max_completion_tokens", {})};
  if (repeats_schema(api, call, sent.fields)) {
    sent.call.system.erase(call.schema_note.start, call.schema_note.size);
  }
  if (history.refuses_system) {
    sent.call = with_system_in_user(std::move(sent.call));
  }
  return sent;
}

std::string without_secrets_of(const provider_config& provider, std::string error) {
  for (const std::string& secret : provider.secrets) {
    scrub_cause(error, secret);
  }
  return error;
}

exchange_result read_exchange(const dialect& api, const sent_request& request, const http_reply& reply,
                              std::string_view key, wall_time now, std::span<const std::string> former_keys) {
  exchange_result exchange = reply.failure == http_failure::none ? from_reply(api, request, reply, now)
                                                                 : exchange_result{without_reply(reply)};
  call_result& result = exchange.result;
  result.http_status = reply.status;
  result.timed_out = reply.failure == http_failure::deadline;
  result.delivered = delivery_of(reply, exchange);
  result.requests = read_rate_window(reply, "requests", now);
  result.tokens = read_rate_window(reply, "tokens", now);
  for (std::string* text : {&result.text, &result.reasoning, &result.finish_reason}) {
    scrub_key(*text, key);
    for (const std::string& former : former_keys) {
      scrub_key(*text, former);
    }
  }
  if (result.status != call_status::ok) {
    result.text = one_line_cause(without_secrets_of(api.provider(), std::move(result.text)), key);
  }
  if (exchange.cap_is_at_fault) {
    result.text += cap_remedy(api.provider(), request.call);
  }
  rate_reply(result, request.call);
  read_ending(result, request.call, api.provider());
  return exchange;
}

}  // namespace mkfan
