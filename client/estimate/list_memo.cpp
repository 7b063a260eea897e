#include "client/estimate/list_memo.hpp"

#include "runtime/host/list_tools.hpp"

namespace mkfan {

std::vector<size_band> list_memo::bands(const machine_state& state, const value& items,
                                        const run_rules& rules) {
  if (!is_stored(items)) {
    return size_bands(state, items, rules, chunks_);
  }
  const auto [known, is_new] = bands_.try_emplace({&state, digest(items)});
  if (is_new) {
    known->second = size_bands(state, items, rules, chunks_);
  }
  return known->second;
}

call_result list_memo::list_tool(const tool_call& call, list_store& lists) {
  const auto [known, is_new] = tool_results_.try_emplace({call.name, digest(call.input)});
  if (is_new) {
    known->second = call_list_tool(call.name, call.input, lists);
  }
  return known->second;
}

}  // namespace mkfan
