#include "runtime/interpreter/reply.hpp"

#include "runtime/interpreter/code_fence.hpp"
#include "runtime/interpreter/json_in_reply.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr const char* shorten_hint =
    "shorten the row or the prompt, or use a model or a server setting with a larger context window";

reply_fault fault_of_call(const call_result& reply, bool strict) {
  if (reply.status == call_status::refused) {
    return {.error = "refusal", .reported_as = error_kind::named};
  }
  if (!strict || !reply.too_long) {
    return {.error = "provider-error: " + reply.text, .reported_as = error_kind::named};
  }
  return {reply_fault::too_long, (reply.prompt_cut ? "prompt-cut: " : "provider-error: ") + reply.text,
          shorten_hint, error_kind::named};
}

/// What keeps a reply from being a whole answer, whatever it says.
std::optional<reply_fault> fault_of_ending(const reply_form& form, const call_result& reply) {
  if (reply.status != call_status::ok) {
    return fault_of_call(reply, form.strict);
  }
  const bool is_empty = !form.keeps_empty && trim(reply.text).empty();
  if (reply.truncated && (!form.keeps_truncated || is_empty)) {
    return reply_fault{.error = "output-truncated",
                       .hint = std::string{"the reply ran into its token cap; raise max_tokens in "} +
                               (form.for_judge ? "the provider's params.judge" : "the tier's params")};
  }
  if (reply.broken_off && form.strict) {
    return reply_fault{reply_fault::chance, "finish-reason: " + reply.finish_reason,
                       "if that is how this provider ends a whole reply, add it to its finish_reasons"};
  }
  if (is_empty) {
    return reply_fault{reply_fault::chance, "empty-reply",
                       form.options == 0 ? advise("empty-reply") : advice{}};
  }
  return std::nullopt;
}

tl::expected<value, std::string> json_of(std::string_view text, bool strict) {
  if (strict) {
    return json_in_reply(text);
  }
  return parse_json(without_code_fence(text)).map_error([](const json_error& cause) {
    return "is not JSON: " + cause.message;
  });
}

tl::expected<value, std::string> parse_reply(const reply_form& form, const call_result& reply) {
  const std::string_view text = trim(reply.text);
  if (form.parse == parse_mode::none) {
    return value{text};
  }
  const std::string name = form.parse == parse_mode::list ? "parse-list" : "parse-json";
  auto parsed = json_of(text, form.strict);
  if (!parsed) {
    return tl::unexpected{reply.truncated ? name + "-truncated" : name + ": the reply " + parsed.error()};
  }
  if (form.parse == parse_mode::list && !parsed->is_list()) {
    return tl::unexpected{name + ": the reply is " + std::string{parsed->kind_name()} + ", not a JSON array"};
  }
  return *parsed;
}

/// A state with no `parse` deposits text, which passes as itself or as the JSON that it spells.
std::optional<std::string> schema_violation(const json_schema& schema, const value& output, parse_mode mode) {
  std::optional<std::string> violation = schema.violation(output);
  if (violation && mode == parse_mode::none) {
    if (const auto spelled = parse_json(without_code_fence(output.text()))) {
      violation = schema.violation(*spelled);
    }
  }
  return violation;
}

}  // namespace

void reply_form::follow(const run_rules& rules) {
  const bool is_verdict = options > 0;
  keeps_empty = !strict || (rules.keep_empty && !is_verdict);
  keeps_truncated = is_verdict ? !strict : !rules.halt_on_truncate.value_or(strict);
}

reply_form text_form(const state_site& site) {
  reply_form form{.strict = site.holds(guard::whole_replies)};
  form.follow(site.rules);
  return form;
}

tl::expected<value, reply_fault> read_output(const reply_form& form, const call_result& reply) {
  if (std::optional<reply_fault> fault = fault_of_ending(form, reply)) {
    return tl::unexpected{*std::move(fault)};
  }
  auto output = parse_reply(form, reply);
  if (!output) {
    return tl::unexpected{reply_fault{reply_fault::malformed, std::move(output.error())}};
  }
  if (const auto violation =
          form.schema ? schema_violation(*form.schema, *output, form.parse) : std::nullopt) {
    return tl::unexpected{reply_fault{reply_fault::malformed, "schema: " + *violation}};
  }
  return *std::move(output);
}

tl::expected<judge_choice, reply_fault> read_verdict(const reply_form& form, const call_result& reply) {
  if (std::optional<reply_fault> fault = fault_of_ending(form, reply)) {
    return tl::unexpected{*std::move(fault)};
  }
  const auto none = static_cast<std::int64_t>(form.options);
  const auto choice = form.strict ? strict_choice(reply.text, none) : lenient_choice(reply.text);
  if (choice && choice->number >= 1 && choice->number <= none) {
    return *choice;
  }
  return tl::unexpected{reply_fault{reply_fault::malformed, "judge-unparseable",
                                    form.strict ? advise("no-verdict") : advice{}}};
}

std::optional<reply_fault> fault_of(const reply_form& form, const call_result& reply) {
  const auto fault = [](const auto& read) { return read ? std::nullopt : std::optional{read.error()}; };
  return form.options > 0 ? fault(read_verdict(form, reply)) : fault(read_output(form, reply));
}

}  // namespace mkfan
