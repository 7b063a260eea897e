#pragma once

#include "client/rewind/redo_selector.hpp"

namespace mkfan {

/// Gathers the replies that a retry takes a task back past, at every depth. Each is used again if its request
/// turns out unchanged, so a later row costs nothing unless it follows from one that was redone.
/// Tools and hooks are asked again, since their answers depend on more than their requests.
class spare_collector {
public:
  spare_collector(run_reader& reader, content_writer& writer, const run_rules& rules,
                  const redo_selector& selector)
      : reader_{reader}, writer_{writer}, rules_{rules}, selector_{selector} {}

  /// Adds to `redo` what the task got from answer number `first` on, and in a group that is still open.
  void collect(const task_record& record, bool is_branch, int first, pb::Started& redo);
  /// The failed branches of later groups that get another try.
  [[nodiscard]] std::uint64_t redone() const { return redone_; }

private:
  [[nodiscard]] pb::Reopening reopening_of(group_view group);

  run_reader& reader_;
  content_writer& writer_;
  const run_rules& rules_;
  const redo_selector& selector_;
  std::uint64_t redone_ = 0;
};

/// Adds those that an earlier retry left, and the task has not reached.
void carry_spares(const pb::Started& past, pb::Started& redo);

}  // namespace mkfan
