#include "conformance/oracle/oracle.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "runtime/host/builtin_hooks.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

call_result failure(std::string cause) {
  return {.status = call_status::failed, .text = std::move(cause)};
}

/// A script may write a reply as YAML data, which stands for its JSON.
call_result reply(const value& scripted) {
  return {.text = scripted.if_string() != nullptr ? scripted.text() : to_json(scripted)};
}

/// @pre `sequence` is not empty.
const value& next_or_last(const value_list& sequence, std::size_t& taken) {
  return sequence[std::min(taken++, sequence.size() - 1)];
}

call_result first_match(const value_map& replies, const std::string& text, std::string_view script_name) {
  for (const auto& [key, scripted] : replies) {
    if (text.find(key) != std::string::npos) {
      return reply(scripted);
    }
  }
  constexpr std::size_t shown = 120;
  return failure(
      fmt::format("no key of {} occurs in {}", script_name, to_json(first_code_points(text, shown))));
}

}  // namespace

call_result scripted_oracle::answer(const model_call& call) {
  call_result result = unless_faulty(
      [&] { return call.is_judge() ? call_result{.text = judge(call.conditions)} : produce(call); });
  result.model = "m";
  return result;
}

call_result scripted_oracle::answer(const tool_call& call) {
  return unless_faulty([&] { return observe(call); });
}

call_result scripted_oracle::answer(const hook_call& call) {
  return unless_faulty([&] { return decide(call); });
}

call_result scripted_oracle::unless_faulty(const std::function<call_result()>& scripted) {
  const value& fault = script_["faults"][std::to_string(++calls_)];
  if (fault.is_null() || fault.text() == "truncated") {
    call_result result = scripted();
    result.truncated = !fault.is_null();
    return result;
  }
  return {.status = fault.text() == "refusal" ? call_status::refused : call_status::failed,
          .text = fault.text()};
}

call_result scripted_oracle::produce(const model_call& call) {
  const value& replies = script_["llm"]["produce"];
  call_result result{.text = "ok"};
  if (!replies.entries().empty()) {
    result = first_match(replies.entries(), call.user, "llm.produce");
  } else if (produced_ < replies.items().size()) {
    result = reply(replies.items()[produced_++]);
  }
  if (result.status == call_status::ok) {
    result.reasoning = call.reason ? "thought" : "";
    if (const value_list& tokens = script_["llm"]["tokens"].items(); tokens.size() == 2) {
      result.usage = {tokens[0].integer_or(0), tokens[1].integer_or(0)};
    }
  }
  return result;
}

std::string scripted_oracle::judge(std::size_t conditions) {
  const value& picks = script_["llm"]["judge"];
  const auto none = static_cast<std::int64_t>(conditions);
  const std::int64_t pick =
      picks.items().empty() ? none - 1 : next_or_last(picks.items(), judged_).integer_or(none);
  const bool usable = picks.text() != "unparseable" && pick >= 0 && pick <= none;
  return usable ? to_json(value_map{{"choice", pick + 1}}) : "scripted";
}

call_result scripted_oracle::observe(const tool_call& call) {
  const value& replies = script_["tools"][call.name];
  if (replies.if_map() != nullptr) {
    return first_match(replies.entries(), to_json(call.input), "tools." + call.name);
  }
  if (replies.items().empty()) {
    return failure(fmt::format("unknown tool '{}'", call.name));
  }
  return reply(next_or_last(replies.items(), tool_calls_[call.name]));
}

call_result scripted_oracle::decide(const hook_call& call) {
  const value_list& verdicts = script_["hooks"][call.name].items();
  const std::optional<bool> verdict =
      verdicts.empty() ? builtin_hook(call) : next_or_last(verdicts, hook_calls_[call.name]).truthy();
  return verdict ? reply(*verdict) : failure(fmt::format("unknown hook '{}'", call.name));
}

}  // namespace mkfan
