#pragma once

#include <set>
#include <vector>

#include "actors/supervisor/batch_budget.hpp"
#include "actors/supervisor/lot_keeper.hpp"

namespace mkfan::supervising {

/// How likely it is that more calls will be parked soon.
enum class lull {
  none,
  pause,     ///< Tasks are running, but none has been parked for a while.
  complete,  ///< Nothing more can happen without a batch.
};

/// Cuts batches from the lots that wait: as few as the provider's limits and the run's caps allow.
class batch_planner {
public:
  batch_planner(recorder& records, lot_keeper& lots) : recorder_{records}, lots_{lots} {}

  /// Records the next batch, if it is time for one. Stops the run when its cap allows none.
  void plan(lull quiet, instant now);

private:
  struct waiting_lots {
    pb::BatchTarget target;
    std::vector<const pb::Lot*> lots;
    pb::Quote sum;
    std::int64_t queued_tokens = 0;  ///< In the model's open batches.
  };

  [[nodiscard]] std::vector<waiting_lots> waiting() const;
  /// These two return whether the run is now on its way, so that no other lots need be looked at.
  [[nodiscard]] bool plan_for(const waiting_lots& waiting, lull quiet, instant now);
  [[nodiscard]] bool cut(const waiting_lots& waiting, const batch_budget& budget, instant now);
  /// Stops the run if the cap rules out the calls, and says whether they must wait.
  [[nodiscard]] bool is_barred_by_cap(const waiting_lots& waiting, const batch_budget& budget, lull quiet);
  [[nodiscard]] bool has_queue_room(const waiting_lots& waiting, std::int64_t tokens) const;
  void send_one_live(const pb::Lot& lot);
  [[nodiscard]] const batch_state& state() const { return recorder_.state().batching(); }

  recorder& recorder_;
  lot_keeper& lots_;
  std::set<std::string> tried_;  ///< The models that a call has gone to live, under this owner.
  int rounds_ = 0;               ///< That the cap has forced.
};

}  // namespace mkfan::supervising
