#pragma once

#include "client/inspect/run_reader.hpp"
#include "runtime/interpreter/task.hpp"

namespace mkfan {

/// The request that a stored call answered, without its prompts, its input or its context. Those of a loop
/// can each hold all that came before.
struct asked_call {
  call_request request;
  int position = 0;  ///< Among the task's answers.
};

/// Runs a task again on its stored answers. This is how the journal, which keeps no prompt and no frame,
/// can show both.
class task_replay {
public:
  /// `history` need not be the record's own, nor `shared` its plan. `see` is shown each request whole.
  task_replay(const task_record& record, std::shared_ptr<const plan> shared, const pb::History& history,
              content_reader& content,
              const std::function<void(const call_request&, int position)>& see = {});
  task_replay(const task_record& record, content_reader& content)
      : task_replay{record, record.shared, record.past.history(), content} {}

  /// It lacks those that the history has beyond the task's end, or beyond a mismatch.
  [[nodiscard]] const std::vector<asked_call>& calls() const { return calls_; }
  /// What comes after the last answer: an outcome, or a request that has none.
  [[nodiscard]] const request& next() const { return next_; }
  /// If an answer is not one to the request in its place, how many come before it. `next` is then a failure.
  [[nodiscard]] std::optional<std::size_t> mismatch_at() const { return mismatch_at_; }
  /// Null for a task that is a single execution.
  [[nodiscard]] const machine_run* machine() const { return task_.running_machine(); }

private:
  task task_;
  std::vector<asked_call> calls_;
  request next_;
  std::optional<std::size_t> mismatch_at_;
};

/// The top machine's frame, then that of each plain callee that it has stopped inside. The last stands
/// before the state that has not finished, as a checkpoint has it.
[[nodiscard]] std::vector<frame> stopped_frames(run_reader& reader);

}  // namespace mkfan
