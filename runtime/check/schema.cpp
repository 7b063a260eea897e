#include <fmt/format.h>

#include "base/limits.hpp"
#include "runtime/check/passes.hpp"
#include "runtime/check/shape.hpp"

namespace mkfan {
namespace {

using enum field_type;

constexpr std::string_view tiers = "fast|balanced|reasoning";

const shape& machine_shape() {
  static const shape fields{
      "a machine",
      {{"mklang", text},
       {.name = "machine", .type = text, .if_missing = "add 'machine: NAME'"},
       {.name = "entry", .type = text, .if_missing = "add 'entry:' with the name of the first state"},
       {"budget", count, 1},
       {.name = "default_tier", .type = choice, .choices = tiers},
       {"result", text},
       {"context", map},
       {"tools", list},
       {"hooks", list},
       {.name = "states", .type = map, .least = 1, .if_missing = "add 'states:' with at least one state"}}};
  return fields;
}

shape state_shape(std::string_view noun, std::vector<field> own) {
  own.insert(
      own.end(),
      {{"sample", count, 2},
       {"over", text},
       {.name = "output", .type = text, .if_missing = "add 'output:' with the key that takes the result"},
       {"accumulate", flag},
       {"max_visits", count, 1},
       {"gates", list, 1, {}, "add 'gates: [{when: otherwise, then: ok, to: END}]'"}});
  return {noun, std::move(own)};
}

const shape& shape_of(const value_map& state) {
  constexpr field tier{.name = "tier", .type = choice, .choices = tiers};
  static const shape call = state_shape("a call state", {{"call", text}, {"input", map}, tier});
  static const shape tool = state_shape("a tool state", {{"tool", text}, {"input", map}});
  static const shape generative = state_shape(
      "a generative state",
      {{.name = "prompt", .type = text, .if_missing = "add 'prompt:', or make it a 'call:' or 'tool:' state"},
       {"structure", text},
       {"execution", text},
       tier,
       {"reason", flag},
       {.name = "parse", .type = choice, .choices = "list|json"}});
  return state.contains("call") ? call : state.contains("tool") ? tool : generative;
}

void check_policy(findings& found, const yaml_path& path, const value_map& gate) {
  std::vector<std::string> policies;
  for (const auto& [key, content] : gate) {
    if (key == "then" || key == "repair" || key == "escalate" || key == "fail") {
      policies.push_back(key);
    }
  }
  if (policies.empty()) {
    found.at_key(path, severity::error, "gate-policy", "the gate has no policy",
                 "add one of 'then: ok', 'repair: N', 'escalate: true' and 'fail: true'");
  } else if (policies.size() > 1) {
    found.at_key(path / policies[1], severity::error, "gate-policy",
                 fmt::format("the gate has both '{}' and '{}'", policies[0], policies[1]), "keep one policy");
  } else if (policies[0] == "fail" && gate.contains("to")) {
    found.at_key(path / "to", severity::error, "gate-policy", "a 'fail' gate halts the run and goes nowhere",
                 "remove 'to'");
  } else if (policies[0] != "fail" && !gate.contains("to")) {
    found.at_key(path, severity::error, "missing-field", "the gate needs 'to'",
                 "add 'to:' with a state or END");
  }
  for (const char* key : {"ask", "reply_to"}) {
    if (gate.contains(key) && !gate.contains("escalate")) {
      found.at_key(path / key, severity::error, "gate-policy",
                   fmt::format("only an escalate gate has '{}'", key),
                   "remove it, or make the policy 'escalate: true'");
    }
  }
}

void check_gate(findings& found, const yaml_path& path, const value& gate) {
  static const shape fields{
      "a gate",
      {{.name = "when", .type = text, .if_missing = "add a condition, or 'when: otherwise'"},
       {"hook", text},
       {.name = "then", .type = choice, .choices = "ok"},
       {"repair", count, 1},
       {"escalate", only_true},
       {"fail", only_true},
       {"to", text},
       {"ask", text},
       {"reply_to", text}}};
  if (check_shape(found, path, gate, fields)) {
    check_policy(found, path, gate.entries());
  }
}

void check_state(findings& found, const yaml_path& path, const value& state) {
  const value_map& fields = state.entries();
  if (!check_shape(found, path, state, shape_of(fields))) {
    return;
  }
  if (fields.contains("sample") && fields.contains("over")) {
    found.at_key(path / "sample", severity::error, "sample-and-over",
                 "a state cannot have both 'sample' and 'over'",
                 "keep 'over' here, and move 'sample' into a machine that this state calls");
  }
  if (state["sample"].number_or(0) > limits::samples) {
    found.at_value(path / "sample", severity::error, "too-large",
                   fmt::format("'sample' may be {} at most", limits::samples), "ask for fewer samples");
  }
  if (fields.contains("prompt") && !fields.contains("structure") && !fields.contains("call") &&
      !fields.contains("tool")) {
    found.at_key(
        path, severity::warning, "missing-structure",
        fmt::format("state '{}' has no 'structure', which mklang's schema requires", path.steps.back()),
        "add 'structure:' to say what the output should look like");
  }
  const value_list& gates = state["gates"].items();
  for (std::size_t i = 0; i < gates.size(); ++i) {
    check_gate(found, path / "gates" / i, gates[i]);
  }
}

}  // namespace

void check_schema(findings& found) {
  static const shape declaration{
      "a declaration", {{.name = "name", .type = text, .if_missing = "add 'name:'"}, {"description", text}}};
  const value& root = found.document().root;
  if (!check_shape(found, {}, root, machine_shape())) {
    return;
  }
  if (!root.entries().contains("budget")) {
    found.at_key({"machine"}, severity::warning, "missing-budget",
                 fmt::format("the machine has no 'budget', so it may take {} steps", default_budget),
                 "add 'budget: N'; mklang's schema requires it");
  }
  for (const char* key : {"tools", "hooks"}) {
    const value_list& declared = root[key].items();
    for (std::size_t i = 0; i < declared.size(); ++i) {
      check_shape(found, yaml_path{key} / i, declared[i], declaration);
    }
  }
  for (const auto& [name, state] : root["states"].entries()) {
    check_state(found, {"states", name}, state);
  }
}

}  // namespace mkfan
