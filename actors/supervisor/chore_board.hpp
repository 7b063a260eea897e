#pragma once

#include <map>
#include <optional>

#include "actors/supervisor/recorder.hpp"

namespace mkfan::supervising {

/// Takes each batch through its life, one chore at a time, which the run's clerk performs:
///
///     PLANNED -upload-> CREATING -create or find-> OPEN -poll, cancel, collect-> SPENT -discard->
///
/// No provider makes creation idempotent. So CREATING is in the journal first, and a batch that is met at
/// that stage is looked for, until it is found or has had ample time to show.
class chore_board {
public:
  explicit chore_board(recorder& records) : recorder_{records} {}

  /// The chore that is due, unless one is out. `is_settled` says that no worker can still be at an earlier
  /// one.
  [[nodiscard]] std::optional<pb::Chore> take(instant now, bool is_settled);
  /// A result that belongs to no chore that is out is ignored.
  void on_result(pb::ChoreResult result, instant now);
  /// No result will come for the chore that is out.
  void on_clerk_lost();
  /// Records what needs no chore.
  void work(instant now);

  /// Whether there is any batch to see to. A run that stops leaves them, unless the stop cancels them.
  [[nodiscard]] bool needs_clerk() const;
  [[nodiscard]] bool is_busy() const { return out_.has_value(); }
  /// When the next chore is due; `never` while one is out.
  [[nodiscard]] instant next_due(instant now) const;
  /// A provider's queue is full, and no batch should be made before then.
  [[nodiscard]] instant queue_full_until() const { return queue_full_until_; }

private:
  /// What only this owner knows of a batch.
  struct watch {
    instant due{0};
    bool is_uploaded = false;  ///< By this clerk, in the Sync that is being answered.
    bool has_ended = false;
    bool had_company = false;  ///< Another batch was in the queue when it was created.
    bool was_asked_to_cancel = false;
    std::optional<instant> doubted_since;
    int failures = 0;
  };

  struct chore_out {
    std::uint64_t id = 0;
    std::uint64_t token = 0;
    pb::Chore::Kind kind = pb::Chore::UPLOAD;
    bool is_conclusive = false;  ///< What it does not find, or clears away, cannot turn up later.
  };

  [[nodiscard]] bool cancels(instant now) const;
  [[nodiscard]] bool is_tended(const pb::Batch& batch) const;
  [[nodiscard]] instant due_at(const pb::Batch& batch, instant now) const;
  [[nodiscard]] pb::Chore::Kind kind_for(const pb::Batch& batch, instant now);
  [[nodiscard]] pb::Chore issue(pb::Batch batch, instant now, bool is_settled);
  void on_done(const chore_out& done, pb::Batch batch, pb::ChoreResult& result, instant now);
  void on_discarded(const chore_out& done, const pb::Batch& batch, instant now);
  void on_collected(const pb::Batch& batch, pb::ChoreResult& result, instant now);
  void on_absent(const chore_out& done, const pb::Batch& batch, instant now);
  void on_failure(const chore_out& done, const pb::Batch& batch, const pb::ChoreResult& result, instant now);
  void on_queue_full(pb::Batch batch, std::int64_t stated_limit, instant now);
  /// The likely input tokens of the model's other open batches.
  [[nodiscard]] std::int64_t queued_beside(const pb::Batch& batch) const;
  void give_up(pb::Batch batch, const std::string& error);
  void advance(pb::Batch batch, pb::Batch::Stage stage);
  void forget(const pb::Batch& batch);
  void book(const pb::Session& bill);
  [[nodiscard]] const batch_state& state() const { return recorder_.state().batching(); }

  recorder& recorder_;
  std::map<std::uint64_t, watch> watches_;  ///< By token.
  std::optional<chore_out> out_;
  std::uint32_t issued_ = 0;
  std::optional<instant> failing_since_;
  instant queue_full_until_{0};
};

}  // namespace mkfan::supervising
