#include "conformance/runner/branch_scenario.hpp"

#include <fmt/format.h>

#include "base/display.hpp"
#include "client/inspect/call_replay.hpp"
#include "conformance/runner/runner.hpp"
#include "runtime/interpreter/execution.hpp"
#include "runtime/value/json.hpp"
#include "runtime/yaml/yaml.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan {
namespace {

/// Bounds both the calls of a scenario and its lists: a fan-out over a longer list makes more calls.
constexpr std::size_t most_scripted = 1000;

[[noreturn]] void cannot_script(const std::string& name, std::string_view why, std::string remedy) {
  throw input_error{{.code = "not-scriptable",
                     .message = fmt::format("'{}' cannot be written as a test: {}", name, why),
                     .remedy = std::move(remedy)}};
}

/// A scenario counts conditions from 0, and takes a number outside them for an unusable reply.
value scripted_pick(const reply_form& form, const call_result& reply) {
  const std::int64_t choice = read_verdict(form, reply).value_or(judge_choice{}).number;
  return choice == static_cast<std::int64_t>(form.options) ? value{"none"} : value{choice - 1};
}

/// A scenario is read as the language reads, so it gets the JSON without the prose around it.
std::string scripted_reply(const reply_form& form, const call_result& reply) {
  const auto output = form.parse != parse_mode::none ? read_output(form, reply) : value{};
  return output && !output->is_null() && !parse_json(reply.text) ? to_json(*output) : reply.text;
}

/// A scenario neither probes nor asks again, so it has only the last reply to each request.
bool is_superseded(const replayed_call& call, const replayed_call* next) {
  const auto* asked = std::get_if<model_request>(&call.asked.what);
  const auto* again = next != nullptr ? std::get_if<model_request>(&next->asked.what) : nullptr;
  return asked != nullptr && (asked->probes || (again != nullptr && !again->probes &&
                                                (again->original || next->asked.id == call.asked.id)));
}

/// The answers of a task and of all tasks below it, in the order in which a scenario asks for them.
class transcript {
public:
  transcript(run_reader& reader, std::string name) : reader_{reader}, name_{std::move(name)} {}

  void add_task(const task_record& record) {
    if (record.shared->kind == plan_kind::fold) {
      cannot_script(name_, "it folds a list, which a scenario never does", "choose a branch of a fan-out");
    }
    const replayed_calls replayed = replay_calls(reader_, record);
    auto call = replayed.calls.begin();
    for (const pb::Answer& answer : record.past.history().answers()) {
      if (answer.has_group()) {
        group_view group{answer.group(), reader_.content()};
        for (std::uint64_t index = 0; index < group.header().width(); ++index) {
          add_task(reader_.task(group, index));
        }
      } else if (call != replayed.calls.end()) {
        const replayed_call& made = *call++;
        if (!is_superseded(made, call != replayed.calls.end() ? &*call : nullptr)) {
          add_call(made);
        }
      }
    }
  }

  void write_into(value_map& scenario) const {
    value_map model{{"produce", produced_}};
    if (!picks_.empty()) {
      model.set("judge", picks_);
    }
    scenario.set("llm", std::move(model));
    for (const auto& [key, by_name] : {std::pair{"tools", &tools_}, std::pair{"hooks", &hooks_}}) {
      value_map section;
      for (const auto& [name, answers] : *by_name) {
        section.set(name, answers);
      }
      scenario.set(key, std::move(section));
    }
    scenario.set("faults", faults_);
  }

private:
  void add_call(const replayed_call& call) {
    if (++calls_ > most_scripted) {
      cannot_script(name_, fmt::format("it made more than {} calls", most_scripted),
                    "choose a branch below it");
    }
    const pb::Call& answer = *call.answer;
    if (answer.status() != pb::Call::OK) {
      faults_.set(std::to_string(calls_), answer.status() == pb::Call::REFUSED ? "refusal" : answer.text());
      return;
    }
    if (answer.truncated()) {
      faults_.set(std::to_string(calls_), "truncated");
    }
    if (const auto* tool = std::get_if<tool_request>(&call.asked.what)) {
      tools_[tool->call.name].emplace_back(answer.text());
    } else if (const auto* hook = std::get_if<hook_call>(&call.asked.what)) {
      hooks_[hook->name].emplace_back(answer.text() == "true");
    } else if (const auto& model = std::get<model_request>(call.asked.what); model.call.is_judge()) {
      picks_.push_back(scripted_pick(model.form, decode_call(answer)));
    } else {
      produced_.emplace_back(scripted_reply(model.form, decode_call(answer)));
    }
  }

  run_reader& reader_;
  std::string name_;
  std::size_t calls_ = 0;
  value_list produced_;
  value_list picks_;
  std::map<std::string, value_list> tools_;
  std::map<std::string, value_list> hooks_;
  value_map faults_;
};

value scripted_input(const value& content, chunk_source& chunks) {
  if (content.if_chunked() == nullptr) {
    return materialize(content, chunks);
  }
  list_reader items{content, chunks};
  value_list head;
  while (head.size() < std::min(items.size(), most_scripted)) {
    head.push_back(materialize(items.at(head.size()), chunks));
  }
  return head;
}

value_map inputs_of(const task_record& record, const machine_state& state, chunk_source& chunks) {
  value_map inputs;
  for (const auto& [key, content] : record.shared->context) {
    inputs.set(key, scripted_input(content, chunks));
  }
  if (state.over) {
    inputs.set("item", scripted_input(record.item, chunks));
  }
  if (state.fans_out()) {
    inputs.set("index", record.index);
  }
  return inputs;
}

value_map options_of(const run_rules& rules) {
  value_map options;
  if (rules.auto_budget) {
    options.set("auto_budget", true);
  }
  if (rules.halt_on_truncate.value_or(rules.guards.has(guard::whole_replies))) {
    options.set("on_truncate", "halt");
  }
  if (rules.halt_on_untrusted_flow) {
    options.set("on_untrusted_flow", "halt");
  }
  if (rules.value_chars != default_value_chars) {
    options.set("prompt_value_chars", rules.value_chars);
  }
  return options;
}

/// Alone, a state that fails halts its machine, which words the error as its own.
value_map expectation_of(const outcome& ended, const machine_state& state, chunk_source& chunks) {
  if (ended.status == run_status::done) {
    return {{"status", "done"}, {"result", materialize(ended.result, chunks)}};
  }
  const std::string error = state.kind == state_kind::call ? "call-failed: " + ended.error
                                                           : halt_error(ended.error, ended.reported_as);
  // A scenario is read as the language reads, which may find another fault in the same reply.
  const std::size_t detail = error.find(": the reply ");
  return {{"status", "halt"},
          {detail != std::string::npos ? "error_prefix" : "error", error.substr(0, detail)}};
}

/// Each value is JSON on one line, which YAML reads as it is.
std::string yaml_of(const value_map& scenario) {
  std::string text;
  for (const auto& [key, content] : scenario) {
    if (!content.truthy()) {
      continue;
    }
    text += fmt::format("{}{}:", text.empty() ? "scenarios:\n  - " : "    ", key);
    text += content.if_map() == nullptr ? " " + to_json(content) + "\n" : "\n";
    for (const auto& [inner, each] : content.entries()) {
      const bool is_plain = inner.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos &&
                            inner.size() > 2 && parse_yaml(inner, {}).root == value{inner};
      text += fmt::format("      {}: {}\n", is_plain ? inner : to_json(inner), to_json(each));
    }
  }
  return printable(text);
}

}  // namespace

branch_scenario scenario_of(run_reader& reader, const std::string& name) {
  auto [group, index] = reader.locate(name);
  const task_record record = reader.task(group, index);
  if (!record.row || record.row->outcome().status() == pb::SUSPENDED) {
    cannot_script(name, "it has not finished", "choose a branch that is ok or failed");
  }
  transcript answers{reader, name};
  answers.add_task(record);

  const plan& shared = *record.shared;
  const std::shared_ptr<const program> code = reader.content().load_program(shared.rules.program);
  const machine_state& state = *code->machines.at(shared.machine).find_state(shared.state);
  value_map scenario{{"name", fmt::format("{} of run {}", name, reader.id())},
                     {"state", shared.state},
                     {"run", options_of(shared.rules)},
                     {"input", inputs_of(record, state, reader.content())}};
  answers.write_into(scenario);
  scenario.set("expect", expectation_of(decode_outcome(record.row->outcome()), state, reader.content()));

  value_map documents;
  std::string file = shared.machine;
  const pb::Program stored = stored_program(reader.content(), program_of(record));
  for (const pb::Program::Machine& each : stored.machines()) {
    documents.set(each.name(), decode_value(each.document()));
    file = each.name() == shared.machine && each.path().ends_with(".mkl") ? each.path() : file;
  }
  branch_scenario made{file, yaml_of(scenario)};
  const scripted_case written = parse_scenarios(made.script, name, shared.machine, documents).front();
  for (const mismatch& difference : case_runner{std::nullopt}.run(written)) {
    made.departures.push_back(to_string(difference));
  }
  return made;
}

}  // namespace mkfan
