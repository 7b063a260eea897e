#pragma once

#include "base/time.hpp"
#include "client/store/run_store.hpp"

namespace mkfan {

/// What the list of runs and the metrics need of one run.
struct run_figures {
  value snapshot;
  std::int64_t created_ms = 0;
  std::uint64_t unfinished = 0;  ///< Branches and calls of a fold, at any depth. 0 unless the run is live.
  std::uint64_t expired_leases = 0;
};

/// Of each run, the newest first. One that cannot be read has the status `unreadable`, and the cause.
/// Those of an ended run are kept in the registry, and used for as long as its journal does not change.
[[nodiscard]] std::vector<run_figures> list_figures(const run_store& store);
/// Their snapshots.
[[nodiscard]] value_list list_runs(const run_store& store);
/// The runs that are not live and have not changed for `age`. Alone, also what interrupted submissions left.
[[nodiscard]] std::vector<std::string> runs_idle_for(const run_store& store, duration age);
}  // namespace mkfan
