#include "client/rewind/history_amender.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "client/inspect/task_replay.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/journal/history.hpp"

namespace mkfan {
namespace {

bool changes_prompts(const run_rules& before, const run_rules& after) {
  return before.program != after.program || before.value_chars != after.value_chars ||
         before.split_chars != after.split_chars || before.on_overflow != after.on_overflow;
}

/// Once empty replies are kept, one that was asked for again would take the place of the second.
void drop_replaced_blanks(pb::History& history, std::size_t first) {
  for (int at = history.answers_size() - 2; at >= static_cast<int>(first); --at) {
    const pb::Call& call = history.answers(at).call();
    if (call.has_request() && call.request().kind() == pb::RequestId::PRODUCE && trim(call.text()).empty() &&
        call.request().hash() == history.answers(at + 1).call().request().hash()) {
      history.mutable_answers()->DeleteSubrange(at, 1);
    }
  }
}

/// Drops the answers of the state that starts at `first`, but for a fan-out, its trials or a call: their
/// tasks are amended one by one.
void drop_state_answers(pb::History& history, std::size_t first) {
  while (static_cast<int>(first) < history.answers_size() &&
         history.answers(static_cast<int>(first)).group().kind() == pb::TRIAL) {
    ++first;
  }
  if (static_cast<int>(first) < history.answers_size()) {
    const pb::PlanKind kind = history.answers(static_cast<int>(first)).group().kind();
    keep_answers(history, first + (kind == pb::FAN_OUT || kind == pb::CALL ? 1 : 0));
  }
}

void refuse_mismatch(const task_record& record, const task_replay& replayed) {
  if (replayed.mismatch_at()) {
    throw input_error{{.code = "history-mismatch",
                       .message = fmt::format("{}: {}", record.name.empty() ? "the top machine" : record.name,
                                              std::get<outcome>(replayed.next()).hint.text),
                       .remedy = advise("history-mismatch")}};
  }
}

void add_inputs(amendment& change, const rewind_request& request, const machine_run& machine) {
  change.inputs = request.inputs;
  change.answers_question = !request.inputs.empty() || request.force;
  if (!change.inputs.empty() && machine.inside_state()) {
    throw input_error{{.code = "set-inside-state",
                       .message = fmt::format("a new value cannot reach a run that goes on inside state '{}'",
                                              machine.current().state),
                       .remedy = advise("set-inside-state")}};
  }
  if (const auto& asked = machine.current().waiting_for; asked && !change.answers_question) {
    throw input_error{
        {.code = "answer-needed",
         .message = "the run is waiting for an answer" + (asked->ask ? " to: " + *asked->ask : ""),
         .remedy = advise("answer-needed", {{"key", asked->reply_to}})}};
  }
}

/// Makes `change` the last amendment. The first states the rules of `original`, since the task gets a new
/// plan.
void append_amendment(pb::History& history, const plan& original, amendment change) {
  std::vector<amendment> changes = decode_amendments(history);
  std::erase_if(changes, [&](const amendment& each) { return each.turn > change.turn; });
  if (changes.empty() || changes.front().turn > 0) {
    changes.insert(changes.begin(), {.rules = original.rules, .cost_budget = original.cost_budget});
  }
  changes.push_back(std::move(change));
  history.clear_amendments();
  for (const amendment& each : changes) {
    *history.add_amendments() = encode_amendment(each);
  }
}

}  // namespace

amended_history history_amender::amend(const task_record& record, const task_setting& setting,
                                       std::size_t kept, bool takes_inputs) const {
  pb::History history = record.past.history();
  for (;;) {
    keep_answers(history, kept);
    amended_history amended = amend_at_end(record, setting, std::move(history), takes_inputs);
    const auto count = static_cast<std::size_t>(amended.history.answers_size());
    const std::optional<std::size_t> fitting =
        count > 0 ? task_replay{record, setting.shared, amended.history, content_}.mismatch_at()
                  : std::nullopt;
    if (!fitting) {
      return amended;
    }
    // A shorter history may end in an earlier state, so its amendment is made anew.
    kept = std::min(*fitting, count - 1);
    history = std::move(amended.history);
    *history.mutable_amendments() = record.past.history().amendments();
  }
}

/// Puts the new rules in force from the state in which the history ends.
amended_history history_amender::amend_at_end(const task_record& record, const task_setting& setting,
                                              pb::History history, bool takes_inputs) const {
  const task_replay replayed{record, record.shared, history, content_};
  if (!request_.force) {
    refuse_mismatch(record, replayed);
  }
  const machine_run* machine = replayed.machine();
  const run_rules& before = machine != nullptr ? machine->rules() : record.shared->rules;
  if (setting.rules.keep_empty && !before.keep_empty) {
    drop_replaced_blanks(history, machine != nullptr ? machine->answers_before_turn() : 0);
  }
  const bool has_new_prompts = changes_prompts(before, setting.rules);
  if (machine == nullptr) {  // A single execution takes its rules from its new plan.
    if (has_new_prompts) {
      history.clear_answers();
    }
    return {std::move(history), has_new_prompts};
  }
  if (has_new_prompts) {
    drop_state_answers(history, machine->answers_before_turn());
  }
  amendment change{.turn = machine->turn(), .rules = setting.rules, .cost_budget = setting.cost_budget};
  if (takes_inputs) {
    add_inputs(change, request_, *machine);
  }
  append_amendment(history, *record.shared, std::move(change));
  return {std::move(history), has_new_prompts};
}

}  // namespace mkfan
