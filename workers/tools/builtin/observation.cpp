#include "workers/tools/builtin/observation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

call_result unbound(std::string_view tool, std::string_view consequence, value_map fields) {
  return {.text = to_json(observation{
              .tool = tool,
              .stub = true,
              .error = fmt::format("{0} is not bound, so {1}; add bindings.tools.{0} to runtime.yaml", tool,
                                   consequence),
              .fields = std::move(fields)})};
}

}  // namespace

std::string to_json(const observation& seen) {
  value_map all{{"tool", seen.tool},
                {"stub", seen.stub},
                {"error", seen.error.empty() ? value{} : value{to_valid_utf8(seen.error)}},
                {"status", seen.error.empty() ? "ok" : "error"},
                {"retryable", seen.retryable},
                {"untrusted", true}};
  for (const auto& [name, content] : seen.fields) {
    all.set(name, content);
  }
  return to_json(value{std::move(all)});
}

std::string input_text(const value& field, chunk_source& chunks) {
  return field.is_null() || field.if_string() != nullptr ? std::string{trim(field.text())}
                                                         : to_json(field, chunks);
}

std::int64_t input_number(const value& input, std::string_view name, std::int64_t fallback) {
  const value& field = input[name];
  if (!field.truthy()) {
    return fallback;
  }
  const value given = field.if_string() != nullptr ? parse_json(field.text()).value_or(value{}) : field;
  const double number = given.number_or(NAN);
  if (std::trunc(number) != number) {
    throw tool_refusal{fmt::format("{} must be a whole number", name)};
  }
  constexpr double beyond_any_limit = 1e15;
  return number == 0 ? fallback
                     : static_cast<std::int64_t>(std::clamp(number, -beyond_any_limit, beyond_any_limit));
}

bool says_yes(std::string_view text) {
  const std::string word = ascii_lower(text);
  return word == "true" || word == "yes" || word == "on" || word == "1";
}

call_result unbound_search_kb(const tool_attempt& attempt) {
  return unbound("search_kb", "nothing was searched",
                 {{"query", input_text(attempt.input["query"], attempt.chunks)}, {"facts", value_list{}}});
}

call_result unbound_send_reply(const tool_attempt& attempt) {
  return unbound("send_reply", "nothing was sent",
                 {{"to", input_text(attempt.input["to"], attempt.chunks)}, {"sent", false}});
}

}  // namespace mkfan
