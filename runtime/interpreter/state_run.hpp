#pragma once

#include "runtime/interpreter/agreement.hpp"
#include "runtime/interpreter/missing_data.hpp"
#include "runtime/interpreter/reduction.hpp"

namespace mkfan {

/// Where a machine stands among the run's machines.
struct placement {
  std::int64_t depth = 0;
  bool in_branch = false;
  std::optional<std::int64_t> cost_budget;
  std::vector<frame> restored_callees;  ///< From a checkpoint, for the call that the machine was in.
  key_set varying;                      ///< In a branch, the keys that differ in the other branches.
};

/// What executing a state gave.
struct state_product {
  value result;
  value reasoning;   ///< For the judge.
  value_map fields;  ///< For the step: `output` or `branches`, and what goes with them.
  token_usage usage;
  key_set notes;
  std::int64_t steps = 1;
  std::optional<outcome> callee_stop;  ///< How a plain callee ended, if it was not done.
};

/// The execution of one state by its machine, whether that is a call, a fan-out, a fold or a single reply.
class state_run {
public:
  /// An `outcome` is a failure that halts the machine.
  using progress = std::variant<call_request, group_request, outcome, state_product>;

  [[nodiscard]] progress advance(const state_site& site, const frame& current, const placement& place,
                                 answer_queue& answers);
  /// Grows while a long list is being read through.
  [[nodiscard]] std::size_t items_read() const {
    return fields_.items_read() + reduction_.items_read() + agreement_.items_read();
  }

private:
  [[nodiscard]] progress run_fan_out(const state_site& site, const frame& current, const placement& place,
                                     answer_queue& answers);
  [[nodiscard]] progress execute_once(const state_site& site, const frame& current, const placement& place,
                                      answer_queue& answers);

  reduction reduction_;
  field_scan fields_;
  agreement_run agreement_;
};

/// What the folds of the current state start from.
[[nodiscard]] group_request fold_opening(const state_site& site, const frame& current,
                                         const placement& place);

/// How many branches a fan-out state would have now. Nothing when its `over` names no list.
[[nodiscard]] std::optional<std::size_t> fan_out_width(const machine_state& state, const value_map& context);
/// Whether what the state deposits comes from outside the run, or is made from something that does.
[[nodiscard]] bool deposits_external(const state_site& site, const key_set& external);

}  // namespace mkfan
