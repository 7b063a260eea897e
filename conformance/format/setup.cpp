#include "conformance/format/setup.hpp"

#include "runtime/host/builtin_hooks.hpp"
#include "runtime/interpreter/result_document.hpp"

namespace mkfan {

program program_of(const scripted_case& scripted) {
  const scripted_options& run = scripted.run;
  program code{.read_only_tools = {run.read_only_tools.begin(), run.read_only_tools.end()}};
  for (const auto& [name, document] : scripted.machines) {
    machine built = build_machine(document);
    built.name = name;  // A registry's key is what `call` names.
    for (const machine_state& state : built.states) {
      if (state.kind == state_kind::tool && is_read_only_tool(state.target) &&
          !run.effectful_tools.contains(state.target)) {
        code.read_only_tools.insert(state.target);
      }
    }
    code.machines.emplace(name, std::move(built));
  }
  return code;
}

plan plan_of(const scripted_case& scripted) {
  const scripted_options& run = scripted.run;
  return {.rules = {.auto_budget = run.auto_budget,
                    .guards = {.compat = true},
                    .value_chars = run.prompt_value_chars.value_or(default_value_chars),
                    .halt_on_truncate = run.halt_on_truncate,
                    .halt_on_untrusted_flow = run.halt_on_untrusted_flow,
                    .suspend_on_budget = run.suspendable,
                    .suspend_on_escalate = run.escalate_suspend},
          .machine = scripted.top,
          .context = scripted.inputs,
          .cost_budget = run.cost_budget};
}

std::vector<mismatch> match(const scripted_case& scripted, const outcome& ended, const value_map& context,
                            chunk_source& chunks) {
  value_map observed = result_document(ended);
  observed.set("context", context);
  return match(scripted.expect, materialize(observed, chunks));
}

}  // namespace mkfan
