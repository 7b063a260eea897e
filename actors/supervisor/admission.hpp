#pragma once

#include <deque>
#include <map>

#include "actors/supervisor/recorder.hpp"
#include "runtime/schedule/pacer.hpp"
#include "wire/journal/caps.hpp"

namespace mkfan::supervising {

/// Stops the run for the cap that has no room for `wanted`.
void stop_at_cap(recorder& records, cost wanted = {});

/// Grants permits for calls: within the run's cost cap, at the run's pace, and for an effectful tool only
/// once the intent is in the journal. Every worker asks here, so the cap is one pool at any depth.
class admission {
public:
  explicit admission(recorder& records) : recorder_{records} {}

  /// Books a session's new totals, and frees what its settled permits reserved.
  void settle(const pb::Sync& sync);
  void ask(std::uint64_t session, pb::Ask wanted);
  /// Rows that a pack or a batch has answered need no permit, so a run at its cap goes on while tasks do.
  void on_reports(instant now);
  /// Drops what the session has asked for, and what it has not collected.
  void forget(std::uint64_t session);
  /// Marks the session lost. Its open permits stay spent.
  void write_off(std::uint64_t session);

  /// Grants what it can, in order. Stops the run when nothing can ever be granted again.
  void grant(instant now);
  [[nodiscard]] bool has_grants_for(std::uint64_t session) const;
  void collect(std::uint64_t session, pb::Orders& orders);

  [[nodiscard]] instant next_wake() const;
  /// So many calls wait that more tasks would only take slots from other runs.
  [[nodiscard]] bool is_backed_up() const;
  /// Calls wait for other calls' permits to be settled.
  [[nodiscard]] bool waits_for_cap() const { return !queue_.empty() && !has_room(); }
  /// Calls wait for their turn under the run's own rate limits.
  [[nodiscard]] bool waits_for_pace() const { return next_wake() != never; }

private:
  struct client {
    std::vector<std::uint64_t> granted;
    std::map<std::uint64_t, std::int64_t> expected_tokens;  ///< By permit.
  };

  [[nodiscard]] bool has_room() const;
  /// @pre A call is waiting.
  [[nodiscard]] bool waits_to_go_alone(bool has_just_granted) const;
  void reserve(std::uint64_t session, google::protobuf::RepeatedPtrField<pb::Permit> permits);

  recorder& recorder_;
  std::deque<std::pair<std::uint64_t, pb::Ask>> queue_;
  std::map<std::uint64_t, client> clients_;
  pacer requests_;
  pacer tokens_;
  instant stays_until_{0};
};

}  // namespace mkfan::supervising
