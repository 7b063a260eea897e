#pragma once

#include "runtime/interpreter/agreement_rule.hpp"
#include "runtime/interpreter/frame.hpp"

namespace mkfan {

enum class plan_kind {
  top,      ///< The run's own machine.
  call,     ///< A plain `call`.
  fan_out,  ///< The branches of an `over` or a `sample`.
  fold,     ///< The calls of one level of a fold.
};

enum class fold_subject {
  results,   ///< Of a fan-out.
  row_list,  ///< A list in one row, which is split.
  row_text,  ///< A text in one row, which is split.
};

/// A fan-out under an agreement is three groups. The first two are trials, whose answers the last draws on.
enum class agreement_pass {
  none,
  cheap,     ///< Every row, cheaply.
  sample,    ///< The state's own tier, for some. The item is the row's index.
  deciding,  ///< The fan-out itself. Only a row that is escalated makes a call.
};

struct agreement_stage {
  agreement_pass pass = agreement_pass::none;
  value rows;                          ///< For the sample, the fan-out's list.
  value cheap_answers;                 ///< The results of the trials so far.
  value sample_answers;                ///< In the order of `sampled`,
  std::vector<std::uint64_t> sampled;  ///< which ascends.
  confidence_rank cutoff;
  value classes;  ///< The sample's agreement for each, for the run's result.

  [[nodiscard]] bool is_trial() const {
    return pass == agreement_pass::cheap || pass == agreement_pass::sample;
  }
};

/// What the tasks of one group share. With an index and an item, it is all that a node needs to run one.
struct plan {
  plan_kind kind = plan_kind::top;
  run_rules rules;
  std::string machine;
  std::string state;  ///< The state of `machine` that each task executes; empty for the top machine.
  value_map context;  ///< Only the keys that the state reads. For the top machine, the host's inputs.
  key_set tainted;
  key_set varying;  ///< The keys that differ among the branches around the group. See sharing.hpp.
  bool flow_tainted = false;
  std::int64_t depth = 0;                   ///< Of `machine`; the top machine is at 0.
  bool in_branch = false;                   ///< Whether `machine` itself runs inside some fan-out's branch.
  std::optional<std::int64_t> cost_budget;  ///< The language's own, for the machine that the task starts.
  /// The sample indexes and repeated visits that lead here. Calls of different lineage never share a
  /// cached reply, so five samples of a sub-machine stay five answers.
  std::string lineage;
  bool items_are_data = false;  ///< The list of an `over` is no fan-out's results, so it has no failed row.

  std::string fold_path;  ///< The placeholder that shows a part of `fold_list`. The item is `[from, to)`.
  value fold_list;        ///< Or a text, whose parts are ranges of bytes.
  std::int64_t fold_level = 0;
  fold_subject fold_of = fold_subject::results;
  bool folds_partials = false;          ///< Even the first level merges partial results.
  std::vector<std::size_t> fold_gates;  ///< The gates that the fold takes notes for, if it is a judge's.

  agreement_stage agreement;

  std::vector<frame> restored;  ///< From a checkpoint: the machine that the task starts, then its callees.
};

/// A change made while the run was stopped. It takes effect before the machine enters its state number
/// `turn`, counted from 0, so that everything earlier replays as it ran.
struct amendment {
  std::int64_t turn = 0;
  run_rules rules;
  std::optional<std::int64_t> cost_budget;
  std::vector<host_input> inputs;
  bool answers_question = false;  ///< Whether it ends the wait for a person.
};

}  // namespace mkfan
