#pragma once

#include <set>

#include "runtime/check/check.hpp"
#include "runtime/check/findings.hpp"

/// The parts of `check_machine`. Each copes with a machine that an earlier one has found broken, and
/// keeps quiet about what merely follows from that.
namespace mkfan {

/// Fields and their types, as mklang's JSON Schema has them.
void check_schema(findings& found);
/// The language version, and the names of states, machines, tools, hooks and results.
void check_references(findings& found, const machine& subject, machine_catalog& catalog, bool strict);
/// Paths from the entry to END, and the steps that they take.
void check_flow(findings& found, const machine& subject);
/// Gates that cannot fire, or that leave a decision with consequences to a model.
void lint_gates(findings& found, const machine& subject, machine_catalog& catalog);
/// States with `over` whose branches would all do the same.
void check_items_read(findings& found, const machine& subject);
/// Results that nothing reads.
void lint_outputs(findings& found, const machine& subject);

/// Whether the state has `over`, and reads neither `item` nor `index`.
[[nodiscard]] bool ignores_item(const machine_state& state);
/// The KEY of a gate's `eq:KEY:VALUE` or `neq:KEY:VALUE`. Empty for any other gate.
[[nodiscard]] std::string compared_key(const gate& each);
/// The context keys that the machine's templates, comparisons and `result` name.
[[nodiscard]] std::set<std::string> names_read(const machine& subject);

[[nodiscard]] inline yaml_path path_of(const machine_state& state) {
  return {"states", state.name};
}

/// @pre `each` is one of `state.gates`.
[[nodiscard]] inline yaml_path path_of(const machine_state& state, const gate& each) {
  return path_of(state) / "gates" / static_cast<std::size_t>(&each - state.gates.data());
}

}  // namespace mkfan
