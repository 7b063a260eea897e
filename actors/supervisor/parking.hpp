#pragma once

#include "actors/supervisor/batch_planner.hpp"
#include "actors/supervisor/chore_board.hpp"
#include "actors/supervisor/merger.hpp"
#include "actors/supervisor/packer.hpp"

namespace mkfan::supervising {

/// Sees to the tasks that wait with no worker: for an equal call, a pack or a batch, in that order,
/// or for a person.
class parking {
public:
  /// What the sessions are doing, besides the tasks that they hold.
  struct workers {
    bool are_known = false;  ///< No session of a former owner is still awaited,
    bool are_idle = false;   ///< and none is writing to the cache or doing a chore.
  };

  parking(recorder& records, dispatcher& tasks) : recorder_{records}, tasks_{tasks} {}

  /// Takes a report that parks a task or ends a pack. False if the session must give the task up.
  [[nodiscard]] bool accept(std::uint64_t session, pb::Report report);
  /// Takes what else the Sync has for it, and adds the answers to its claims.
  void read(std::uint64_t session, pb::Sync& sync, pb::Orders& orders, instant now);
  /// Makes the session the run's clerk if it needs one, and gives the clerk the chore that is due.
  void assign(std::uint64_t session, bool takes_chores, pb::Orders& orders, workers others, instant now);
  /// The session has left, or has started over.
  void forget(std::uint64_t session);
  void fetched(const std::string& hash, std::string_view bytes) { lots_.fetched(hash, bytes); }
  /// Packs, parks, wakes and plans what is due.
  void work(workers others, instant now);

  /// The run must not end before its batches are cleared away.
  [[nodiscard]] bool delays_end() const { return chores_.needs_clerk() && !is_abandoned_; }
  [[nodiscard]] bool seeks_clerk() const { return clerk_ == 0 && delays_end(); }
  [[nodiscard]] bool has_news_for(std::uint64_t session, instant now) const;
  [[nodiscard]] instant next_wake(instant now) const;

private:
  [[nodiscard]] bool is_quiet(workers others) {
    return others.are_known && !equals_.has_released() && tasks_.is_quiet();
  }
  void work_on_batches(bool is_quiet, instant now);
  void park_questions(bool at_once, instant now);

  recorder& recorder_;
  dispatcher& tasks_;
  merger equals_{recorder_, tasks_};
  packer packs_{recorder_, tasks_};
  lot_keeper lots_{recorder_, tasks_};
  batch_planner planner_{recorder_, lots_};
  chore_board chores_{recorder_};
  std::uint64_t clerk_ = 0;  ///< Its session. One does all chores, so what it learns of a model is used.
  instant parked_at_{0};
  instant next_questions_{0};
  std::optional<instant> sought_since_;
  bool is_abandoned_ = false;  ///< The run is stopping, and no worker will be its clerk.
};

}  // namespace mkfan::supervising
