#include "runtime/interpreter/restored_results.hpp"

#include <algorithm>

#include "runtime/host/list_tools.hpp"
#include "runtime/interpreter/fold.hpp"
#include "runtime/value/failed_row.hpp"

namespace mkfan {
namespace {

value each_as_results(const value& accumulated) {
  value_list visits;
  for (const value& visit : accumulated.items()) {
    visits.push_back(as_results(visit));
  }
  return visits.empty() ? accumulated : value{std::move(visits)};
}

bool gave_results(const machine_state& state, const value& step, bool with_samples) {
  const value_list& callee_steps = step["sub_trace"].items();
  return state.over || (state.kind == state_kind::tool && is_list_tool(state.target)) ||
         (with_samples && state.fans_out()) ||
         std::any_of(callee_steps.begin(), callee_steps.end(),
                     [](const value& each) { return each["branches"].is_list(); });
}

}  // namespace

void recall_results(frame& restored, const machine& owner, const value_map& inputs, bool with_samples) {
  value_map& context = restored.context;
  key_set written;
  for (auto step = restored.trace.rbegin(); step != restored.trace.rend(); ++step) {
    const machine_state* state = owner.find_state((*step)["state"].text());
    if (state != nullptr && context.contains(state->output) && written.insert(state->output).second &&
        gave_results(*state, *step, with_samples)) {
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

std::size_t failed_rows_in(const value& trace) {
  std::size_t failed = 0;
  for (const value& step : trace.items()) {
    failed += failed_rows_in(step.is_list() ? step : step["sub_trace"]);
    failed += static_cast<std::size_t>(std::ranges::count_if(step["branches"].items(), [](const value& row) {
      return is_failed_row(row) && row != failed_row("upstream-failed");
    }));
  }
  return failed;
}

}  // namespace mkfan
