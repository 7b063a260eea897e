#pragma once

#include "tests/simulation/audit.hpp"

namespace mkfan::simulation {

/// What a seed is about.
enum class theme {
  calm,    ///< No node is lost. Nodes join and drain, runs pause, and the provider and the cache misbehave.
  rough,   ///< Nodes, messages and appends are lost as well.
  deadly,  ///< One task kills each node that runs it, and no other node is lost.
};

/// Submits a run of the seed's choosing, and gets it going again after each stop for which there is a reason.
class sim_user {
public:
  sim_user(world& home, std::uint64_t uid, theme kind, bool is_large, coverage& seen);

  /// Call after each event. Returns whether the run's machine has an outcome.
  [[nodiscard]] bool tend();
  [[nodiscard]] bool has_live_snapshot() const { return audit_.has_live_snapshot(); }
  void stop() { limits_.batch() && world_.chance(0.4) ? client_.cancel() : client_.pause(); }
  void note_outage();
  /// Cures the rows that failed, and has them redone. False if there are none.
  bool retry();
  void check_result() const { client_.check_result(); }
  void close() const;

private:
  void choose_habits(bool is_large);
  void make_a_row_deadly();
  void resume();

  world& world_;
  theme theme_;
  coverage& seen_;
  std::string machine_;
  pb::Limits limits_;
  value_list rows_;
  sim_client client_;
  audit audit_;
  std::string deadly_branch_;  ///< Until the run has named it.
  std::uint64_t killed_before_resume_ = 0;
  bool has_met_an_outage_ = false;
  bool may_give_up_ = false;  ///< On the provider, even in a short outage.
};

}  // namespace mkfan::simulation
