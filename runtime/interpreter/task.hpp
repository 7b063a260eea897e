#pragma once

#include "runtime/interpreter/agreed_row.hpp"
#include "runtime/interpreter/machine_run.hpp"

namespace mkfan {

/// The unit of work that a node runs: the top machine, a callee, a branch, or one part of a fold.
/// It touches no clock, socket or random source, so the same answers always lead to the same requests.
class task {
public:
  /// Is shown a stored call's request, and the call's place among the task's answers.
  using call_observer = std::function<void(call_request, std::size_t)>;

  task(std::shared_ptr<const plan> shared, std::size_t index, value item,
       std::vector<amendment> amendments = {});

  /// Queues the answer to the next unanswered request. A stored history is given whole, before `advance`.
  void give(stored_answer next) { history_.push_back(std::move(next)); }
  void give(answer next) { give(stored_answer{std::move(next)}); }
  /// Uses the queued answers, each under its own edition, and returns the outcome, or the first request that
  /// has none. That one is made under the current edition.
  /// @pre It has not returned an outcome before.
  /// @throws history_mismatch
  [[nodiscard]] request advance(content_source& content, const call_observer& observe = {});

  /// A task that stands where this one does, to be given other answers.
  [[nodiscard]] task fork() const;

  /// The machine that the task runs; null for a task that is a single execution.
  [[nodiscard]] const machine_run* running_machine() const { return machine_.get(); }

private:
  [[nodiscard]] request replay(content_source& content, const call_observer& observe);
  void take_next_answer();
  [[nodiscard]] request step(content_source& content);
  void complete(request& next);
  [[nodiscard]] request execute(const state_site& site, content_source& content);
  [[nodiscard]] request execute_agreed(const state_site& site);
  [[nodiscard]] request reduce(const state_site& site, const scope& names, execution_notes notes = {});
  [[nodiscard]] request call(const state_site& site, const scope& names, content_source& content);
  void start_machine(const machine& callee, const value_map& inputs, const key_set& exempt, key_set varying,
                     chunk_source& chunks);

  std::shared_ptr<const plan> plan_;
  std::size_t index_;
  value item_;
  std::vector<amendment> amendments_;

  std::vector<stored_answer> history_;
  std::size_t next_answer_ = 0;         ///< Into `history_`.
  std::optional<edition> in_force_;     ///< That of the answer being read, or of the request being made.
  std::optional<request_id> asked_;     ///< The call that the task stands at.
  std::optional<call_result> doubted_;  ///< The reply that waits for its probe.
  answer_queue answers_;

  reduction reduction_;
  agreed_row agreed_;
  std::unique_ptr<machine_run> machine_;
  std::string lineage_;
  outcome of_input_;  ///< The cuts and notes of a callee's `input`.
  std::size_t items_read_ = 0;
};

}  // namespace mkfan
