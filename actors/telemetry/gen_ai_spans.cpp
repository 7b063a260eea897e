#include "actors/telemetry/gen_ai_spans.hpp"

#include <fmt/format.h>

#include <array>

#include "base/hash.hpp"
#include "base/overloaded.hpp"
#include "base/text.hpp"
#include "runtime/value/json.hpp"
#include "wire/journal/task_key.hpp"
#include "workers/http/message.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {
namespace {

/// With it, a whole batch stays within what a collector takes in one request.
constexpr std::size_t most_content_chars = 8000;

std::string hex_id(std::uint64_t number) {
  return fmt::format("{:016x}", number);
}

span span_within(const traced_branch& branch, instant start, instant end) {
  const std::string& path = branch.group->path;
  return {.trace_id = hex_id(checksum(hex_id(branch.identity))) + hex_id(branch.identity),
          .start = start,
          .end = end,
          .attributes = {{"mkfan.run", branch.group->run},
                         {"mkfan.branch", path.empty() ? value{} : indexed_name(path, branch.index)}}};
}

void mark_failed(span& failed, std::string_view type, const std::string& message, bool with_content) {
  failed.attributes.set("error.type", type);
  failed.error = with_content ? first_code_points(message, most_content_chars) : "";
}

/// The names that the conventions give to the providers that mkfan calls otherwise.
std::string_view conventional_name(const std::string& provider) {
  return provider == "google"    ? "gcp.gemini"
         : provider == "xai"     ? "x_ai"
         : provider == "mistral" ? "mistral_ai"
                                 : std::string_view{provider};
}

value text_parts(const std::string& text) {
  return value_list{value_map{{"type", "text"}, {"content", first_code_points(text, most_content_chars)}}};
}

void add_prompt(value_map& attributes, const model_call& call) {
  attributes.set("gen_ai.system_instructions", to_json(text_parts(call.system)));
  attributes.set("gen_ai.input.messages",
                 to_json(value_list{value_map{{"role", "user"}, {"parts", text_parts(call.user)}}}));
}

void describe_chat(span& chat, const provider_config& provider, const model_call& call) {
  const std::string host = provider.pool.empty() ? host_of(provider.base_url) : "";  // A pool chooses later.
  value_map& attributes = chat.attributes;
  chat.name = "chat " + model_for(provider, call);
  chat.is_client = true;
  attributes.set("gen_ai.operation.name", "chat");
  attributes.set("gen_ai.provider.name", conventional_name(provider.name));
  attributes.set("gen_ai.request.model", model_for(provider, call));
  attributes.set("gen_ai.request.max_tokens", output_cap(provider, call));
  attributes.set("server.address", host.empty() ? value{} : host);
  attributes.set("mkfan.call.kind", call.is_judge() ? "judge" : "produce");
}

std::string error_type_of(const call_result& result) {
  constexpr std::array names{"ok", "refusal", "failed", "transient", "throttled", "adjusted", "fatal"};
  return result.http_status >= 400 ? std::to_string(result.http_status)
                                   : names.at(static_cast<std::size_t>(result.status));
}

}  // namespace

std::uint64_t identity_of(const working::start_branch& started) {
  return checksum(
      fmt::format("{} {} {}", started.job.run, started.assignment.group(), started.assignment.index()));
}

span branch_span(const traced_branch& branch, const std::optional<std::string>& error, instant end) {
  // Backends group spans by name, so it has none of the indexes of a nested path.
  const std::string& path = branch.group->path;
  const std::string label = path.substr(path.rfind('/') + 1);
  const std::string state = label.substr(0, label.find_first_of("@~"));
  span root = span_within(branch, branch.start, end);
  root.id = hex_id(branch.identity);
  root.name = state.empty() ? "invoke_workflow" : "invoke_workflow " + state;
  root.attributes.set("gen_ai.operation.name", "invoke_workflow");
  root.attributes.set("gen_ai.workflow.name", state.empty() ? value{} : state);
  if (error) {
    mark_failed(root, error->substr(0, error->find(':')), *error, branch.with_content);
  }
  return root;
}

span attempt_span(const traced_branch& branch, const working::attempt& made, instant start) {
  span call = span_within(branch, start, start);
  call.parent_id = hex_id(branch.identity);
  call.id = hex_id(checksum(fmt::format("{} {}", branch.identity, start.count())));
  call.attributes.set("mkfan.state", made.request->state);
  const auto chat = [&](const model_request& model) {
    describe_chat(call, made.way->provider, model.call);
    if (branch.with_content) {
      add_prompt(call.attributes, model.call);
    }
  };
  const auto use_tool = [&](const tool_request& tool) {
    call.name = "execute_tool " + tool.call.name;
    call.attributes.set("gen_ai.operation.name", "execute_tool");
    call.attributes.set("gen_ai.tool.name", tool.call.name);
  };
  std::visit(overloaded{chat, use_tool, [&](const hook_call& hook) { call.name = "hook " + hook.name; },
                        [](const person_request& /*parked*/) {}},
             made.request->what);
  return call;
}

span finished(span attempt, const call_result& result, instant end, bool with_content) {
  attempt.end = end;
  if (result.usage.total() > 0) {
    attempt.attributes.set("gen_ai.usage.input_tokens", result.usage.input);
    attempt.attributes.set("gen_ai.usage.output_tokens", result.usage.output);
  }
  if (result.usage.cached > 0) {
    attempt.attributes.set("gen_ai.usage.cache_read.input_tokens", result.usage.cached);
  }
  if (result.usage.cache_write > 0) {
    attempt.attributes.set("gen_ai.usage.cache_creation.input_tokens", result.usage.cache_write);
  }
  if (!result.finish_reason.empty()) {
    attempt.attributes.set("gen_ai.response.finish_reasons", value_list{result.finish_reason});
  }
  if (result.status != call_status::ok) {
    mark_failed(attempt, error_type_of(result), result.text, with_content);
  } else if (attempt.attributes.contains("gen_ai.input.messages")) {
    const value reply = value_map{
        {"role", "assistant"}, {"parts", text_parts(result.text)}, {"finish_reason", result.finish_reason}};
    attempt.attributes.set("gen_ai.output.messages", to_json(value_list{reply}));
  }
  return attempt;
}

}  // namespace mkfan
