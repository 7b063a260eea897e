#pragma once

#include "client/rewind/redo_selector.hpp"

namespace mkfan {

/// A task's history as it goes on after a rewind.
struct amended_history {
  pb::History history;
  bool changes_prompts = false;  ///< Those of the state that the task stands in.
};

/// Amends a task's history so that the past replays under the rules that it ran by, and the rest under the
/// new ones.
class history_amender {
public:
  history_amender(const rewind_request& request, content_reader& content)
      : request_{request}, content_{content} {}

  /// Keeps at most the first `kept` answers, and none to a request that the new rules no longer lead to.
  /// `takes_inputs` is for the innermost machine outside any branch, which gets the request's inputs.
  /// @throws input_error for a history that does not replay, an input that cannot be given, or one that is
  /// missing.
  [[nodiscard]] amended_history amend(const task_record& record, const task_setting& setting,
                                      std::size_t kept, bool takes_inputs) const;

private:
  [[nodiscard]] amended_history amend_at_end(const task_record& record, const task_setting& setting,
                                             pb::History history, bool takes_inputs) const;

  const rewind_request& request_;
  content_reader& content_;
};

}  // namespace mkfan
