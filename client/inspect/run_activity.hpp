#pragma once

#include "client/inspect/summary.hpp"

namespace mkfan {

/// The part of a snapshot that says what is going on now. Its arguments must outlive it.
class run_activity {
public:
  run_activity(const stored_run& run, bool live, const absentees& absent, instant now);

  /// The running time, which leaves out the time that the run stood still.
  [[nodiscard]] double seconds() const;
  /// `running`, `workers`, `slowest`, `notes`, `stalled`, `wait`, `rate` and `seconds_left`.
  void add_to(value_map& document) const;

private:
  void add_workers(value_map& document) const;
  void add_time_left(value_map& document) const;
  [[nodiscard]] value_list notes() const;

  const stored_run& run_;
  const pb::Head& head_;
  const pb::LiveStatus& status_;
  const absentees& absent_;
  std::int64_t now_ms_;
  bool is_live_;
  bool is_stalled_;  ///< It is live, and no live worker has it.
  bool is_at_work_;  ///< It has an owner, and that one lives.
};

}  // namespace mkfan
