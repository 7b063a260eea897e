#pragma once

#include "runtime/interpreter/task.hpp"
#include "wire/codec/content.hpp"
#include "wire/journal/stored_pack.hpp"
#include "wire/proto/messages.pb.h"

namespace mkfan::working {

/// What the tasks of one group share on a worker.
struct group_brief {
  std::string run;
  std::string path;
  std::string plan_hash;    ///< Empty when the plan came in place,
  content_ref inline_plan;  ///< which is then decoded once.
};

[[nodiscard]] std::shared_ptr<const group_brief> brief_of(const std::string& run, const pb::GroupPlan& sent);

/// The task cannot go on, through no fault of its own.
struct broken {
  std::string code = "store-error";
  std::string why;
};

/// A call to make; or a report with the task's outcome, the group that it opens, or how a pack has ended.
using branch_step = std::variant<std::shared_ptr<call_request>, pb::Report, broken>;

/// Whether the branch has nothing to do after this step.
[[nodiscard]] bool is_last(const branch_step& step);

/// The key of a run's blob in a node's `content_cache`.
[[nodiscard]] std::string content_key(const std::string& run, const std::string& hash);

/// One task on a worker, with the stored content that it is reading.
class branch : private content_reader {
public:
  branch(std::shared_ptr<const group_brief> group, pb::Assignment assignment, content_cache& cache);

  [[nodiscard]] const std::string& run() const { return group_->run; }

  void give(const pb::Answer& next);
  /// Hands over the blob that `advance` asked for. It stays at hand, whatever the cache drops.
  void supply(const std::string& hash, content_ref content) { pinned_[hash] = std::move(content); }
  [[nodiscard]] std::variant<branch_step, need_chunk> advance();

private:
  [[nodiscard]] content_ref find(const std::string& hash) override;
  [[nodiscard]] std::shared_ptr<const plan> load_own_plan();
  [[nodiscard]] request step();
  [[nodiscard]] branch_step step_pack();
  void fetch_pictures(request& next);

  std::shared_ptr<const group_brief> group_;
  pb::Assignment assignment_;
  content_cache& cache_;
  std::map<std::string, content_ref> pinned_;
  std::optional<task> task_;
  std::optional<stored_pack> pack_;
  std::string damage_;
};

}  // namespace mkfan::working
