#pragma once

#include "client/rewind/rewind.hpp"

namespace mkfan {

/// What a task is to run under from now on.
struct task_setting {
  std::shared_ptr<const plan> shared;
  run_rules rules;
  std::optional<std::int64_t> cost_budget;
  bool in_branch = false;
  bool redo_own_failure = true;
};

[[nodiscard]] inline bool has_failed(const task_record& record) {
  return record.row && record.row->outcome().status() != pb::DONE;
}

/// Finds what a rewind redoes: the failures that the request chooses, and the replies that were taken for
/// whole before their server was found to cut prompts. Either may lie at any depth.
class redo_selector {
public:
  redo_selector(run_reader& reader, const rewind_request& request) : reader_{reader}, request_{request} {}

  /// Whether a branch that failed with this error is redone.
  [[nodiscard]] bool is_chosen(std::string_view error) const;
  /// Whether one of the group's branches, or one below them, is.
  [[nodiscard]] bool holds_chosen(group_view& group);
  /// Whether the finished task holds anything to redo, apart from a failure of its own.
  [[nodiscard]] bool holds_redo(group_view& group, const pb::Row& row);
  [[nodiscard]] bool run_has_missed_cuts() const { return has_missed_cuts_; }

  /// How many of the task's answers come before the first that must change.
  [[nodiscard]] std::size_t answers_to_keep(const task_record& record, const task_setting& setting);

private:
  [[nodiscard]] bool has_chosen_below(group_view& group, const pb::Row& row);
  [[nodiscard]] bool holds_missed_cut(const pb::Answer& answer);
  [[nodiscard]] bool holds_missed_cut(const task_record& record);
  [[nodiscard]] std::size_t answers_before_failure(const task_record& failed, const task_setting& setting);

  run_reader& reader_;
  const rewind_request& request_;
  bool has_missed_cuts_ = reader_.state().missed_cuts() > 0;
};

}  // namespace mkfan
