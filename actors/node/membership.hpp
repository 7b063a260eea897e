#pragma once

#include <map>
#include <set>

#include "actors/supervisor/supervisor.hpp"
#include "runtime/schedule/heard_clock.hpp"

namespace mkfan {

/// One node's view of the cluster, and its decision when to claim a run. The view is only a hint that
/// saves races: the journal's fence decides who owns a run. Pure.
class membership {
public:
  membership(std::string node, std::string name, duration lease, instant now);

  /// How often this node must send its Presence.
  [[nodiscard]] duration beat() const { return beat_; }
  void on_presence(const pb::Presence& heard, instant now);
  void set_open_runs(const std::set<std::string>& runs);

  /// The open runs that nobody says they own, and whose turn has come to be looked at here.
  [[nodiscard]] std::vector<std::string> due(const std::set<std::string>& hosted, instant now);
  /// The claim to make on a run whose journal names `owner`; nothing while that one may be at work.
  [[nodiscard]] std::optional<supervising::claim> consider(const std::string& run, const std::string& owner);
  /// When `due` may have more, if no Presence comes first.
  [[nodiscard]] instant next_wake(instant now) const;

  /// Whether some other node would take a run over.
  [[nodiscard]] bool has_successor() const;
  /// How many other nodes are calling each provider.
  [[nodiscard]] std::map<std::string, std::size_t> provider_sharers() const;

private:
  struct peer {
    pb::Presence said;
    duration heard_at{0};
  };
  struct orphan {
    instant look_at = never;
    duration since{0};  ///< When it was last known to have an owner, on the heard clock.
  };

  [[nodiscard]] int rank_for(const std::string& run) const;

  std::string node_;
  std::string name_;
  duration lease_;
  duration beat_;
  instant ready_at_;
  heard_clock clock_{beat_};
  std::map<std::string, peer> peers_;
  std::map<std::string, orphan> open_;
};

}  // namespace mkfan
