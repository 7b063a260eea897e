#pragma once

#include "actors/supervisor/effects.hpp"
#include "base/advice.hpp"
#include "base/time.hpp"
#include "wire/journal/replay.hpp"
#include "wire/proto/messages.pb.h"

namespace mkfan::supervising {

/// The supervisor's only way to change the run or to reach the world. A record changes the state at once,
/// but an effect waits until every record before it is in the journal: nobody acts on what a crash could
/// take back. One append is in flight, and the next entry gathers behind it.
class recorder {
public:
  recorder(stored_run run, std::string sender);

  [[nodiscard]] const run_state& state() const { return state_; }
  [[nodiscard]] const pb::Head& head() const { return state_.head(); }

  /// `fill` sets one field of a `pb::Record`.
  template <class Fill>
  void record(Fill fill) {
    fill(*carrier_.mutable_records(0));
    commit_carried();
  }
  /// Content that the next entry names.
  [[nodiscard]] blob_set& blobs() { return gathering_.blobs; }
  /// Ends the run early, unless it is ending already.
  void stop(pb::RunStatus status, const std::string& error, const advice& hint = {});

  void then(effect next);
  /// Returns the bytes, so that a reply can be repeated.
  std::string send(std::string subject, pb::Envelope message);
  /// Without waiting for the journal: only for what tells nothing of the run.
  void send_now(std::string subject, pb::Envelope message);

  void appended();
  /// Starts the next append if it can, and returns the effects that are free to go.
  [[nodiscard]] std::vector<effect> flush(instant now);

private:
  struct next_entry {
    std::string records;  ///< Protobuf merges concatenated messages, so each is encoded as it comes.
    blob_set blobs;
    std::vector<effect> held;
  };

  void commit_carried();
  [[nodiscard]] std::string close_entry(instant now);

  run_state state_;
  std::string sender_;
  pb::Entry carrier_;
  position next_;
  position snapshot_at_;
  std::size_t snapshot_bytes_ = 0;
  std::size_t bytes_since_snapshot_;
  duration running_time_;
  std::optional<instant> last_entry_at_;  ///< Of this owner: the time before its claim does not count.
  next_entry gathering_;
  std::optional<std::vector<effect>> behind_append_;  ///< Engaged while an append is in flight.
  std::vector<effect> ready_;
};

}  // namespace mkfan::supervising
