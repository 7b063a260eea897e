#pragma once

#include "wire/journal/batch_state.hpp"
#include "wire/journal/ledger.hpp"
#include "wire/journal/open_group.hpp"

namespace mkfan {

/// The sum of a run's records. The supervisor and every reader build it with the same `apply`, so what a
/// user is shown is what a takeover would start from.
class run_state {
public:
  run_state() = default;
  explicit run_state(pb::Snapshot saved);
  [[nodiscard]] pb::Snapshot snapshot() const;

  /// `at` is the position of the entry that holds the record.
  /// @throws malformed when the record does not follow from those before it.
  void apply(pb::Record record, position at);

  [[nodiscard]] const pb::Head& head() const { return head_; }
  [[nodiscard]] const ledger& money() const { return ledger_; }
  [[nodiscard]] const batch_state& batching() const { return batching_; }
  /// By id, so a parent comes before its children. Empty once the top machine has an outcome.
  [[nodiscard]] const std::map<std::uint64_t, open_group>& groups() const { return groups_; }
  /// Null once the group is closed.
  [[nodiscard]] const open_group* find(std::uint64_t group) const;

  /// Of the whole run so far. It visits each unfinished task that has a past.
  [[nodiscard]] pb::Tally totals() const;
  /// `totals().failures()`, at no cost.
  [[nodiscard]] std::uint64_t failures() const { return failures_ + head_.manifest().restored_failures(); }
  /// Stored replies that were taken for whole, and are now known to come from cut prompts.
  [[nodiscard]] std::uint64_t missed_cuts() const;

private:
  open_group& group(std::uint64_t id);
  void resume(pb::Resumed& change);
  void claim(const pb::Claimed& claimed);
  void open(pb::Group opened, position at);
  void advance(pb::Advanced step, position at);
  void seed(pb::Seeded& seeded, position at);
  void end(pb::Ended& ended);
  void park(pb::Parked& change);
  void park_tasks_of(const pb::Lot& lot);
  void unpark_tasks_of(const pb::Lot& lot);
  void wake(pb::Woken& woken);

  pb::Head head_;
  std::map<std::uint64_t, open_group> groups_;
  ledger ledger_;
  batch_state batching_;
  std::uint64_t failures_ = 0;
};

/// A count of failures replaces a percentage, and the other way round.
void merge_limits(pb::Limits& limits, const pb::Limits& change);

}  // namespace mkfan
