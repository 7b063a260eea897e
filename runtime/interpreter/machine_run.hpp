#pragma once

#include "runtime/interpreter/gates.hpp"
#include "runtime/interpreter/state_run.hpp"

namespace mkfan {

/// The language's loop for one machine: guards, execute, deposit, choose a gate, move.
/// Each phase reads all that it needs before it changes anything, so when `advance` throws
/// `missing_chunk` it can simply be called again.
class machine_run {
public:
  /// A frame that has `restored_callees` was saved inside a call, and goes on inside it.
  machine_run(frame start, run_rules rules, placement place, std::vector<amendment> amendments);

  /// Runs until a request has no answer in `answers`, or the machine ends.
  [[nodiscard]] request advance(content_source& content, answer_queue& answers, edition in_force);

  [[nodiscard]] const frame& current() const { return frame_; }
  [[nodiscard]] const run_rules& rules() const { return rules_; }
  [[nodiscard]] const std::optional<std::int64_t>& cost_budget() const { return place_.cost_budget; }
  /// The number of the state that it is in or about to enter, as an `amendment` counts.
  [[nodiscard]] std::int64_t turn() const { return turn_; }
  /// How many answers the earlier turns used.
  [[nodiscard]] std::size_t answers_before_turn() const { return answers_before_turn_; }
  /// Whether the current state's visit is counted already.
  [[nodiscard]] bool inside_state() const { return phase_ != phase::entering; }
  [[nodiscard]] std::size_t items_read() const { return state_.items_read() + gates_.items_read(); }

  /// The outcome of a machine that is ended from outside, where it stands.
  [[nodiscard]] outcome interrupted(run_status status, std::string error) const;
  /// The same for want of steps or tokens. Such a halt names no state, but the one that was visited most.
  [[nodiscard]] outcome out_of_budget(run_status status, std::string error) const;

private:
  enum class phase { entering, executing, choosing };

  void apply_amendments(content_source& content);
  [[nodiscard]] std::optional<request> enter(const state_site& site, answer_queue& answers);
  [[nodiscard]] std::optional<request> ask_person(answer_queue& answers);
  [[nodiscard]] std::optional<request> execute(const state_site& site, answer_queue& answers);
  [[nodiscard]] std::optional<request> choose(const state_site& site, answer_queue& answers);
  [[nodiscard]] std::optional<request> follow(const state_site& site, std::size_t gate_index);

  [[nodiscard]] std::int64_t step_budget(const machine& owner) const;
  [[nodiscard]] std::optional<outcome> refuse_unaffordable(const state_site& site) const;
  [[nodiscard]] outcome exhausted(std::string error) const;
  [[nodiscard]] outcome callee_stopped(const outcome& callee);
  void charge(token_usage usage);
  void record_step(const value_map& marks, const gate* fired, std::string_view policy);

  frame frame_;
  run_rules rules_;
  placement place_;
  std::vector<amendment> amendments_;  ///< Those still to apply, in order.
  std::shared_ptr<const program> code_;
  std::int64_t turn_ = 0;
  std::size_t answers_before_turn_ = 0;
  key_set notes_;
  std::optional<call_request> question_;  ///< That a branch has yet to get an answer to.

  // The current turn.
  phase phase_ = phase::entering;
  value_map step_;
  token_usage step_usage_;
  state_run state_;
  state_product product_;
  gate_scan gates_;
};

}  // namespace mkfan
