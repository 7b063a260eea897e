#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/check/passes.hpp"
#include "runtime/host/builtin_hooks.hpp"

namespace mkfan {
namespace {

bool is_repair(const gate& each) {
  return each.policy == gate_policy::repair;
}

void lint_order(findings& found, const machine_state& state) {
  const std::vector<gate>& gates = state.gates;
  const auto is_catch_all = [](const gate& each) { return each.kind == gate_kind::otherwise; };
  // A repair gate drops out once its count is used, so the gates after it do get their turn.
  const auto lasting = std::find_if(gates.begin(), gates.end(),
                                    [&](const gate& each) { return is_catch_all(each) && !is_repair(each); });
  if (lasting != gates.end()) {
    if (lasting + 1 != gates.end()) {
      found.at_key(path_of(state, lasting[1]), severity::warning, "dead-gate",
                   "a gate after 'otherwise' never fires", "move the 'otherwise' gate to the end");
    }
  } else if (!gates.empty() && std::all_of(gates.begin(), gates.end(), is_repair)) {
    found.at_key(
        path_of(state) / "gates", severity::warning, "only-repair-gates",
        fmt::format("state '{}' has only repair gates, so it halts once they are used up", state.name),
        "add a gate with 'then: ok', 'escalate: true' or 'fail: true'");
  } else if (const auto repair = std::find_if(gates.begin(), gates.end(), is_catch_all);
             repair != gates.end()) {
    found.at_key(path_of(state, *repair), severity::warning, "repair-catch-all",
                 "the catch-all is a repair, so there is none once its count is used up",
                 "follow it with an 'otherwise' gate that goes on, escalates or fails");
  }
}

void lint_escalations(findings& found, const machine_state& state) {
  bool judged = false;  // An `otherwise` after a prose gate is the judge's decision too.
  for (const gate& each : state.gates) {
    judged |= each.kind == gate_kind::prose;
    if (judged && each.kind != gate_kind::hook && each.policy == gate_policy::escalate) {
      found.at_key(path_of(state, each), severity::note, "prose-escalation",
                   "a model decides whether to escalate here",
                   "where a person must be asked, decide it with a 'hook', or with 'otherwise' alone");
    }
  }
}

/// The states that can run after `frontier` with no hook gate on the way, and `frontier` itself.
std::set<const machine_state*> reach_without_hook(const machine& subject, std::vector<std::string> frontier) {
  std::set<const machine_state*> reached;
  while (!frontier.empty()) {
    const machine_state* state = subject.find_state(frontier.back());
    frontier.pop_back();
    if (state != nullptr && reached.insert(state).second) {
      for (const gate& each : state->gates) {
        if (each.kind != gate_kind::hook) {
          frontier.push_back(each.to);
        }
      }
    }
  }
  return reached;
}

/// The effectful tool that `first` runs, itself or through calls, with no hook gate on the way.
std::optional<std::string> find_effect(const machine_state& first, machine_catalog& catalog) {
  std::set<std::string> entered;
  for (std::vector<const machine_state*> pending{&first}; !pending.empty();) {
    const machine_state& state = *pending.back();
    pending.pop_back();
    if (state.kind == state_kind::tool && !is_read_only_tool(state.target)) {
      return state.target;
    }
    const bool enters = state.kind == state_kind::call && entered.insert(state.target).second;
    if (const machine* callee = enters ? catalog.find(state.target) : nullptr) {
      const auto unguarded = reach_without_hook(*callee, {callee->entry});
      pending.insert(pending.end(), unguarded.begin(), unguarded.end());
    }
  }
  return std::nullopt;
}

void lint_effects(findings& found, const machine& subject, machine_catalog& catalog) {
  std::vector<std::string> judged_targets;
  for (const machine_state& state : subject.states) {
    bool judged = false;  // An `otherwise` after a prose gate is the judge's decision too.
    for (const gate& each : state.gates) {
      judged |= each.kind == gate_kind::prose;
      if (judged && each.kind != gate_kind::hook) {
        judged_targets.push_back(each.to);
      }
    }
  }
  for (const machine_state* state : reach_without_hook(subject, std::move(judged_targets))) {
    if (const auto tool = find_effect(*state, catalog)) {
      found.at_value(path_of(*state) / (state->kind == state_kind::tool ? "tool" : "call"), severity::note,
                     "unguarded-effect",
                     fmt::format("a model's verdict alone can lead to the effectful tool '{}'", *tool),
                     advise("guard-effect"));
    }
  }
}

}  // namespace

void lint_gates(findings& found, const machine& subject, machine_catalog& catalog) {
  for (const machine_state& state : subject.states) {
    lint_order(found, state);
    lint_escalations(found, state);
  }
  lint_effects(found, subject, catalog);
}

}  // namespace mkfan
