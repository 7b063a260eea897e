#include "runtime/interpreter/restored_results.hpp"

#include <algorithm>

#include "runtime/interpreter/fold.hpp"

namespace mkfan {
namespace {

value each_as_results(const value& accumulated) {
  value_list visits;
  for (const value& visit : accumulated.items()) {
    visits.push_back(as_results(visit));
  }
  return visits.empty() ? accumulated : value{std::move(visits)};
}

bool gave_results(const machine_state& state, const value& step) {
  const value_list& callee_steps = step["sub_trace"].items();
  return state.over || std::any_of(callee_steps.begin(), callee_steps.end(),
                                   [](const value& each) { return each["branches"].is_list(); });
}

}  // namespace

void recall_results(frame& restored, const machine& owner, const value_map& inputs) {
  value_map& context = restored.context;
  key_set written;
  for (auto step = restored.trace.rbegin(); step != restored.trace.rend(); ++step) {
    const machine_state* state = owner.find_state((*step)["state"].text());
    if (state != nullptr && context.contains(state->output) && written.insert(state->output).second &&
        gave_results(*state, *step)) {
      const value& result = context[state->output];
      context.set(state->output, state->accumulate ? each_as_results(result) : as_results(result));
    }
  }
  for (const auto& [key, passed] : inputs) {
    if (context.contains(key) && !written.contains(key) && holds_results(passed)) {
      context.set(key, is_results(passed) ? as_results(context[key]) : each_as_results(context[key]));
    }
  }
}

}  // namespace mkfan
