#include "frontends/agent/console/agent_tools.hpp"

#include <fmt/format.h>

#include "client/inspect/summary.hpp"
#include "frontends/agent/console/interactive_run.hpp"
#include "frontends/agent/shared/fitted_result.hpp"
#include "frontends/terminal/report.hpp"
#include "runtime/interpreter/code_fence.hpp"
#include "runtime/value/format.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr std::size_t observation_chars = 20'000;
constexpr std::size_t most_findings = 20;

std::string clipped(const value& content, std::size_t chars) {
  return format_value(content, no_chunks(), chars).text;
}

value_map machine_summaries() {
  const value_map listing = machines_document();
  value_list summaries;
  for (const value& each : listing["machines"].items()) {
    const std::vector<std::string> keys = each["context"].entries().keys();
    summaries.emplace_back(value_map{{"name", each["name"]},
                                     {"context", value_list{keys.begin(), keys.end()}},
                                     {"states", each["states"]},
                                     {"source", each["source"]}});
  }
  return {{"machines", std::move(summaries)}};
}

/// Short enough to stay whole, since a hook reads it as JSON.
value_map verdict_of(const value_list& diagnostics) {
  constexpr std::size_t finding_chars = observation_chars / most_findings / 3;
  value_list errors;
  value_list warnings;
  for (const value& each : diagnostics) {
    value_list& group = each["severity"].text() == "error" ? errors : warnings;
    if (group.size() < most_findings) {
      group.emplace_back(clipped(fmt::format("line {}: {}; {}", each["line"].integer_or(1),
                                             each["message"].text(), each["hint"].text()),
                                 finding_chars));
    }
  }
  return {{"error", errors.empty() ? value{} : value{errors}}, {"warnings", std::move(warnings)}};
}

}  // namespace

std::optional<std::string> agent_tools::operator()(const tool_call& call, chunk_source& chunks) const {
  value_map observation{{"tool", call.name}};
  value_map found;
  try {
    if (call.name == "list_machines") {
      found = machine_summaries();
    } else if (call.name == "describe_machine") {
      found = description_document(choose(call.input));
    } else if (call.name == "check_machine") {
      found = check(call.input);
    } else if (call.name == "run_machine") {
      found = run(materialize(call.input, chunks));
    } else {
      return std::nullopt;
    }
  } catch (const input_error& refusal) {
    found = {{"error", to_string(refusal.findings().front(), command_line_wording)}};
    user.note("  " + found["error"].text());
  }
  for (const auto& [key, content] : found) {
    observation.set(key, content);
  }
  return clipped(observation, observation_chars);
}

machine_choice agent_tools::choose(const value& input) const {
  const std::string name{trim(input["machine"].text())};
  if (draft && name == draft->name) {
    return {.source = draft->source};
  }
  return {std::string{without_code_fence(trim(input["source"].text()))},
          name.ends_with(".mkl") ? file_in(workspace, name) : name};
}

value_map agent_tools::check(const value& input) const {
  const machine_choice choice = choose(input);
  const value_map checked = check_document(choice);
  value_map verdict = verdict_of(checked["diagnostics"].items());
  if (!checked["ok"].truthy()) {
    user.note("  " + verdict["error"].items().front().text());
  } else if (input["source"].truthy()) {
    draft = {load_choice(choice).top, std::string{trim(choice.source)} + "\n"};
    verdict.set("draft", draft->name);
    user.note(fmt::format("  '{}' is the draft: /draft shows it, and /save keeps it", draft->name));
  }
  return verdict;
}

value_map agent_tools::run(const value& input) const {
  for (const char* key : {"inputs", "input_files"}) {
    if (input[key].truthy() && input[key].if_map() == nullptr) {
      throw input_error{{.code = "bad-argument",
                         .message = fmt::format("`{}` is {}", key, input[key].kind_name()),
                         .remedy = "give a map from the keys of the machine's context"}};
    }
  }
  launch_request request = request_for(load_choice(choose(input)), input, options);
  request.options.budget = step_budget{};
  run_reader reader = run_interactively(std::move(request), store, user);
  show_ending(reader, user);
  return fitted_result(reader, false, observation_chars / 2);
}

void show_ending(run_reader& reader, dialogue& user) {
  const value snapshot = snapshot_document(reader, false);
  const std::string& status = snapshot["status"].text();
  const std::string& error = snapshot["error"].text();
  user.say(fmt::format("    {}{} · {} · run {}", status, error.empty() ? "" : ": " + printable_line(error),
                       spending_line(snapshot), reader.id()),
           style_of_status(status));
  if (const std::string failures = failure_lines(snapshot, {}); !failures.empty()) {
    user.say(std::string_view{failures}.substr(0, failures.size() - 1), style::red);
  }
  if (const std::string& hint = snapshot["hint"].text(); !hint.empty()) {
    user.say("    " + printable_line(hint), style::dim);
  }
}

}  // namespace mkfan
