#include "client/inspect/machine_outline.hpp"

#include <array>

#include "base/diagnostic.hpp"
#include "client/inspect/task_fields.hpp"

namespace mkfan {
namespace {

value state_outline(const machine_state& state) {
  constexpr std::array<std::string_view, 3> kinds{"generative", "call", "tool"};
  value_list gates;
  for (const gate& each : state.gates) {
    gates.emplace_back(
        value_map{{"when", each.when}, {"policy", to_string(each.policy)}, {"to", unless_empty(each.to)}});
  }
  const placeholder* list = state.over ? state.over->whole() : nullptr;
  return value_map{{"name", state.name},
                   {"kind", kinds.at(static_cast<std::size_t>(state.kind))},
                   {"target", unless_empty(state.target)},
                   {"over", list != nullptr ? value{list->path} : value{}},
                   {"sample", state.sample},
                   {"gates", std::move(gates)}};
}

}  // namespace

value_map machine_outline(run_reader& reader, const std::string& name) {
  const auto code = reader.content().load_program(reader.head().options().rules().program());
  const machine* found = code->find_machine(name.empty() ? reader.head().manifest().machine() : name);
  if (found == nullptr) {
    throw input_error{{.code = "unknown-machine", .message = "the run has no machine '" + name + "'"}};
  }
  value_list states;
  std::transform(found->states.begin(), found->states.end(), std::back_inserter(states), state_outline);
  return {{"name", found->name}, {"entry", found->entry}, {"states", std::move(states)}};
}

}  // namespace mkfan
