#pragma once

#include <map>
#include <set>

#include "actors/supervisor/supervisor.hpp"
#include "runtime/schedule/heard_clock.hpp"

namespace mkfan {

/// One node's view of the cluster, and its decision when to claim a run. The view is only a hint that
/// saves races: the journal's fence decides who owns a run. Pure.
///
/// Only a few nodes, the coordinators, hear every node, speak to all and claim runs, so traffic grows with
/// the nodes and not with their square. Each names those that it takes for the coordinators: the first by id
/// of the nodes that it hears. A node is one if any names it, or if none names enough, as in a small cluster.
class membership {
public:
  static constexpr std::size_t most_coordinators = 8;

  membership(std::string node, std::string name, duration lease, instant now);

  /// How often this node must send its Presence.
  [[nodiscard]] duration beat() const { return beat_; }
  /// Whether it must send one before its beat, since its summary of the others has changed.
  [[nodiscard]] bool has_news(instant now) const { return now >= news_at_; }
  /// Completes this node's Presence, and returns the subjects to send it to.
  [[nodiscard]] std::vector<std::string> announce(pb::Presence& own);
  /// Whether it must listen to `subjects::coordinators`.
  [[nodiscard]] bool hears_all() const { return !own_.runs().empty() || is_coordinator(); }

  void on_presence(const pb::Presence& heard, instant now);
  void set_open_runs(const std::set<std::string>& runs);

  /// The open runs that nobody says they own, and whose turn has come to be looked at here.
  [[nodiscard]] std::vector<std::string> due(const std::set<std::string>& hosted, instant now);
  /// The claim to make on a run whose journal names `owner`; nothing while that one may be at work.
  [[nodiscard]] std::optional<supervising::claim> consider(const std::string& run, const std::string& owner);
  /// When `due` may have more or there is news, if no Presence comes first.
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

  [[nodiscard]] bool is_lively(const peer& other) const;
  [[nodiscard]] bool is_coordinator() const;
  [[nodiscard]] std::vector<const pb::Presence*> first_nodes() const;
  [[nodiscard]] std::map<std::string, std::size_t> callers_heard() const;
  [[nodiscard]] int rank_for(const std::string& run) const;

  std::string node_;
  std::string name_;
  duration lease_;
  duration beat_;
  instant ready_at_;
  instant news_at_ = never;
  heard_clock clock_{beat_};
  pb::Presence own_;  ///< As last announced.
  std::map<std::string, peer> peers_;
  std::map<std::string, orphan> open_;
};

}  // namespace mkfan
