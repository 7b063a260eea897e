#pragma once

#include "actors/supervisor/session_table.hpp"
#include "actors/supervisor/throughput_meter.hpp"

namespace mkfan::supervising {

struct claim {
  std::string node;
  std::string name;
  bool owner_died = false;
};

/// Owns one run: it alone appends to the journal, hands out tasks and grants permits. Pure: it is told
/// events and the time, and `flush` returns what to do, so a simulation drives it as the actor does.
///
/// It starts by appending its claim. If another node has appended first, now or later, it retires.
class supervisor {
public:
  /// @pre The run exists and has not ended.
  supervisor(stored_run run, const claim& by);

  /// Where its workers write. It also listens to `subjects::everyone`.
  [[nodiscard]] const std::string& subject() const { return subject_; }
  [[nodiscard]] const run_state& state() const { return recorder_.state(); }

  void receive(pb::Envelope message, instant now);
  /// `won` is false when the position was taken.
  void appended(bool won);
  void fetched(const std::string& hash, std::string_view bytes);
  /// `key` is the control request's place in the inbox, if it has one.
  void steer(const pb::Control& control, const std::string& key = {});
  /// Frees the run for another node to claim at once.
  void hand_over();

  /// Call after any events, and at `next_wake`.
  /// @throws malformed when stored content is not what the journal says.
  [[nodiscard]] std::vector<effect> flush(instant now);
  [[nodiscard]] instant next_wake() const;

private:
  void work(instant now);
  void offer(instant now);
  void beat(instant now);
  void retire_after_append(retire last);
  [[nodiscard]] bool is_working() const { return !retiring_ && !recorder_.head().ended(); }

  recorder recorder_;
  std::string subject_;
  dispatcher tasks_;
  admission permits_;
  parking parking_;
  session_table sessions_;
  throughput_meter throughput_;
  bool retiring_ = false;
  bool deposed_ = false;
  bool offered_work_ = false;
  instant next_chore_ = never;
  instant next_offer_{0};
  instant next_echo_{0};
  instant next_live_status_{0};
  std::set<std::string> noticed_;
  std::set<std::string> applied_keys_;  ///< Inbox keys, which may be read again before they are erased.
};

}  // namespace mkfan::supervising
