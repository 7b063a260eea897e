#include "runtime/interpreter/machine_run.hpp"

#include <algorithm>

namespace mkfan {
namespace {

constexpr std::int64_t deepest_call = 8;

std::optional<visit_count> most_visited(const std::vector<visit_count>& visits) {
  const auto most = std::max_element(visits.begin(), visits.end(),
                                     [](const auto& a, const auto& b) { return a.visits < b.visits; });
  return most != visits.end() && most->visits >= 2 ? std::optional{*most} : std::nullopt;
}

std::int64_t width_or_zero(const machine_state& state, const value_map& context) {
  return static_cast<std::int64_t>(fan_out_width(state, context).value_or(0));
}

value_map step_heading(const machine_state& state) {
  return {{"state", state.name}, {"tier", to_string(state.tier)}};
}

advice budget_advice(const state_site& site, bool is_top, std::int64_t steps, std::int64_t budget,
                     std::int64_t enough) {
  const std::string& state = site.state.name;
  const std::string& owner = site.owner.name;
  if (is_top && site.rules.auto_budget) {
    return advise(
        "fan-out-over-auto-budget",
        {{"state", state}, {"machine", owner}, {"steps", steps}, {"budget", budget}, {"enough", enough}});
  }
  if (is_top) {
    return advise(
        "fan-out-over-budget",
        {{"state", state}, {"machine", owner}, {"steps", steps}, {"budget", budget}, {"enough", enough}});
  }
  if (site.rules.auto_budget) {
    return advise("fan-out-over-callee-auto-budget",
                  {{"state", state}, {"machine", owner}, {"steps", steps}, {"budget", budget}});
  }
  return advise("fan-out-over-callee-budget",
                {{"state", state}, {"machine", owner}, {"steps", steps}, {"budget", budget}});
}

}  // namespace

machine_run::machine_run(frame start, run_rules rules, placement place, std::vector<amendment> amendments)
    : frame_{std::move(start)},
      rules_{std::move(rules)},
      place_{std::move(place)},
      amendments_{std::move(amendments)} {}

request machine_run::advance(content_source& content, answer_queue& answers, edition in_force) {
  if (place_.depth > deepest_call) {
    outcome too_deep = interrupted(run_status::halt, "call-depth-exceeded");
    too_deep.at.clear();
    return too_deep;
  }
  for (;;) {
    if (phase_ == phase::entering) {
      answers_before_turn_ = answers.used();
      apply_amendments(content);
    }
    const machine* owner = code_->find_machine(frame_.machine);
    const machine_state* state = owner != nullptr ? owner->find_state(frame_.state) : nullptr;
    if (state == nullptr) {
      return interrupted(run_status::halt, halt_error("unknown state '" + frame_.state + "'"));
    }
    const state_site site{*code_, rules_, *owner, *state, content, in_force};
    std::optional<request> next = phase_ == phase::entering    ? enter(site, answers)
                                  : phase_ == phase::executing ? execute(site, answers)
                                                               : choose(site, answers);
    if (next) {
      return *std::move(next);
    }
  }
}

void machine_run::apply_amendments(content_source& content) {
  while (!amendments_.empty() && amendments_.front().turn <= turn_) {
    const amendment& change = amendments_.front();
    code_.reset();
    rules_ = change.rules;
    place_.cost_budget = change.cost_budget;
    frame_.take_inputs(change.inputs);
    if (change.answers_question) {
      frame_.waiting_for.reset();
    }
    amendments_.erase(amendments_.begin());
  }
  if (!code_) {
    code_ = content.load_program(rules_.program);
  }
}

/// The answer is untrusted, as one that the host gives to the top machine is.
std::optional<request> machine_run::ask_person(answer_queue& answers) {
  const call_result* reply = answers.peek_call();
  if (reply == nullptr) {
    return question_.value();
  }
  frame_.take_inputs({{frame_.waiting_for.value().reply_to, reply->text}});
  frame_.waiting_for.reset();
  question_.reset();
  answers.pop();
  return std::nullopt;
}

std::optional<request> machine_run::enter(const state_site& site, answer_queue& answers) {
  if (question_) {
    return ask_person(answers);
  }
  const machine_state& state = site.state;
  step_ = step_heading(state);
  if (!place_.restored_callees.empty()) {
    phase_ = phase::executing;
    return std::nullopt;
  }
  if (frame_.waiting_for) {
    return interrupted(run_status::suspended, "escalated");
  }
  if (frame_.steps >= step_budget(site.owner)) {
    return exhausted("budget-exhausted");
  }
  if (place_.cost_budget && frame_.usage.total() >= *place_.cost_budget) {
    return exhausted(cost_exhausted_error);
  }
  if (state.max_visits > 0 && frame_.visits_of(state.name) >= state.max_visits) {
    return interrupted(run_status::halt, "loop-ceiling");
  }
  if (std::optional<outcome> refused = refuse_unaffordable(site)) {
    return refused;
  }
  frame_.count_visit();
  phase_ = phase::executing;
  if (state.kind == state_kind::tool && frame_.flow_tainted &&
      !code_->read_only_tools.contains(state.target)) {
    step_.set("untrusted_control_flow", true);
    if (rules_.halt_on_untrusted_flow) {
      record_step({}, nullptr, "untrusted-control-flow");
      return interrupted(run_status::halt, "untrusted-control-flow");
    }
  }
  return std::nullopt;
}

std::int64_t machine_run::step_budget(const machine& owner) const {
  if (rules_.auto_budget) {
    return owner.budget + frame_.first_widths;
  }
  return place_.depth == 0 ? rules_.top_budget.value_or(owner.budget) : owner.budget;
}

/// Paying for a fan-out is pointless when the machine must halt right after it.
std::optional<outcome> machine_run::refuse_unaffordable(const state_site& site) const {
  const machine_state& state = site.state;
  const auto ends = [](const gate& each) { return each.to == end_state; };
  if (!site.holds(guard::affordable_fan_outs) || !state.fans_out() ||
      std::any_of(state.gates.begin(), state.gates.end(), ends) || !fan_out_width(state, frame_.context)) {
    return std::nullopt;
  }
  const std::int64_t width = width_or_zero(state, frame_.context);
  const std::int64_t charge = std::max<std::int64_t>(1, width);
  const bool earns_steps = rules_.auto_budget && frame_.visits_of(state.name) == 0;
  const std::int64_t budget = step_budget(site.owner) + (earns_steps ? width : 0);
  if (frame_.steps + charge < budget) {
    return std::nullopt;
  }
  outcome refused = exhausted("budget-exhausted");
  refused.hint =
      budget_advice(site, place_.depth == 0, charge, budget, frame_.steps + charge + site.owner.budget);
  return refused;
}

std::optional<request> machine_run::execute(const state_site& site, answer_queue& answers) {
  state_run::progress next = state_.advance(site, frame_, place_, answers);
  if (auto* call = std::get_if<call_request>(&next)) {
    return std::move(*call);
  }
  if (auto* opening = std::get_if<group_request>(&next)) {
    return std::move(*opening);
  }
  if (const auto* failed = std::get_if<outcome>(&next)) {
    charge(failed->usage);
    if (failed->rejected_reply) {
      ++frame_.steps;
      record_step({}, nullptr, "state-error");
    }
    outcome halted = interrupted(run_status::halt, failed->error);
    halted.hint = failed->hint;
    return halted;
  }
  product_ = std::get<state_product>(std::move(next));
  if (product_.callee_stop) {
    return callee_stopped(*product_.callee_stop);
  }
  if (site.state.fans_out() && frame_.visits_of(frame_.state) == 1) {
    frame_.first_widths += static_cast<std::int64_t>(list_size(product_.result));
  }
  frame_.steps += product_.steps;
  charge(product_.usage);
  notes_.merge(product_.notes);
  frame_.feedback.clear();
  frame_.deposit(site.state, product_.result, deposits_external(site, frame_.external));
  phase_ = phase::choosing;
  return std::nullopt;
}

outcome machine_run::callee_stopped(const outcome& callee) {
  const bool halted = callee.status == run_status::halt;
  if (halted) {
    frame_.steps += product_.steps;
    charge(product_.usage);
    record_step({}, nullptr, "call-failed");
  }
  outcome stopped = interrupted(callee.status, (halted ? "call-failed: " : "") + callee.error);
  stopped.hint = callee.hint;
  stopped.waiting_for = callee.waiting_for;
  return stopped;
}

std::optional<request> machine_run::choose(const state_site& site, answer_queue& answers) {
  const fold_origin origin = [&] { return fold_opening(site, frame_, place_); };
  auto next = gates_.advance(site, {frame_, product_.result, product_.reasoning, origin}, answers);
  if (auto* call = std::get_if<call_request>(&next)) {
    return std::move(*call);
  }
  if (auto* opening = std::get_if<group_request>(&next)) {
    return std::move(*opening);
  }
  const gate_verdict& verdict = std::get<gate_verdict>(next);
  charge(gates_.usage());
  notes_.insert(gates_.notes().begin(), gates_.notes().end());
  if (verdict.fired) {
    return follow(site, *verdict.fired);
  }
  if (verdict.records_step) {
    record_step(gates_.marks(), nullptr, verdict.error);
  }
  outcome halted = interrupted(run_status::halt, verdict.error);
  halted.hint = verdict.hint;
  return halted;
}

std::optional<request> machine_run::follow(const state_site& site, std::size_t gate_index) {
  const gate& fired = site.state.gates[gate_index];
  value_map marks = gates_.marks();
  if (fired.kind == gate_kind::hook) {
    frame_.flow_tainted = false;
  } else if (gates_.consulted_judge() && !frame_.external.empty()) {
    frame_.flow_tainted = true;
    marks.set("decision_tainted", true);
  }
  record_step(marks, &fired, to_string(fired.policy));
  if (fired.policy == gate_policy::fail) {
    return interrupted(run_status::halt, "gate-fail");
  }
  if (fired.to == end_state) {
    const std::string& key = site.owner.result;
    return outcome{.result = key.empty() ? product_.result : frame_.context[key],
                   .usage = frame_.usage,
                   .notes = notes_,
                   .trace = frame_.trace,
                   .steps = frame_.steps,
                   .step_budget = step_budget(site.owner)};
  }
  if (fired.policy == gate_policy::repair) {
    frame_.spend_repair(fired, gate_index);
    frame_.feedback = wording::repair_feedback(fired.when);
  } else if (fired.policy == gate_policy::escalate && rules_.suspend_on_escalate && !place_.in_branch) {
    frame_.waiting_for = question{fired.ask, fired.reply_to};
  } else if (fired.policy == gate_policy::escalate && rules_.suspend_on_escalate && rules_.asks_in_branches &&
             rules_.guards.has(guard::waiting_rows)) {
    frame_.waiting_for = question{fired.ask, fired.reply_to};
    question_ = call_request{
        person_request{fired.ask.value_or("A person has to decide."), fired.reply_to, product_.result, turn_},
        site.state.name};
  } else if (fired.policy == gate_policy::escalate && rules_.suspend_on_escalate) {
    notes_.insert("state '" + site.state.name + "' escalated inside a branch, where no person is asked");
  }
  frame_.state = fired.to;
  place_.restored_callees.clear();
  ++turn_;
  phase_ = phase::entering;
  step_usage_ = {};
  state_ = {};
  product_ = {};
  gates_ = {};
  return std::nullopt;
}

void machine_run::charge(token_usage usage) {
  frame_.usage += usage;
  step_usage_ += usage;
}

void machine_run::record_step(const value_map& marks, const gate* fired, std::string_view policy) {
  for (const auto& [key, content] : product_.fields) {
    step_.set(key, content);
  }
  if (step_usage_.total() != 0) {
    step_.set("cost", value_map{{"input_tokens", step_usage_.input}, {"output_tokens", step_usage_.output}});
  }
  for (const auto& [key, content] : marks) {
    step_.set(key, content);
  }
  step_.set("step", frame_.steps);
  step_.set("gate", fired != nullptr ? value{fired->when} : value{});
  step_.set("policy", policy);
  step_.set("to", fired != nullptr && !fired->to.empty() ? value{fired->to} : value{});
  frame_.trace.emplace_back(std::exchange(step_, {}));
}

outcome machine_run::exhausted(std::string error) const {
  const bool suspends = rules_.suspend_on_budget && !place_.in_branch;
  return out_of_budget(suspends ? run_status::suspended : run_status::halt, std::move(error));
}

outcome machine_run::out_of_budget(run_status status, std::string error) const {
  outcome stopped = interrupted(status, std::move(error));
  if (status == run_status::halt) {
    stopped.at.clear();
    stopped.diagnosis = most_visited(frame_.visits);
  }
  return stopped;
}

outcome machine_run::interrupted(run_status status, std::string error) const {
  const machine* owner = code_ ? code_->find_machine(frame_.machine) : nullptr;
  return {.status = status,
          .error = std::move(error),
          .usage = frame_.usage,
          .notes = notes_,
          .trace = frame_.trace,
          .steps = frame_.steps,
          .step_budget = owner != nullptr ? step_budget(*owner) : 0,
          .at = frame_.state,
          .waiting_for = frame_.waiting_for};
}

}  // namespace mkfan
