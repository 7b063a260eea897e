#pragma once

#include "client/store/run_store.hpp"

namespace mkfan {

/// A worker as it last announced itself.
struct worker_status {
  std::string name;
  std::uint64_t slots = 0;
  std::uint64_t busy = 0;
  std::uint64_t done = 0;
  std::vector<std::string> runs;  ///< Those that it supervises.
  bool draining = false;
  std::string node;
  bool lost = false;         ///< It has stopped answering, and did not leave.
  std::int64_t seen_ms = 0;  ///< Of one that did not answer the roll call: when it was last known to live.
};

[[nodiscard]] worker_status status_in(const pb::Presence& presence);

/// Those of a cluster that answer a roll call, by name, which takes a moment. A local store has none.
[[nodiscard]] std::vector<worker_status> list_workers(const run_store& store);
/// The same, and then those that were lost in the last minutes.
[[nodiscard]] std::vector<worker_status> list_workers_and_lost(const run_store& store);

/// `{name, slots, busy, done, runs, draining}` for each, and for a lost one, `lost` and `seen`.
[[nodiscard]] value_list workers_document(const std::vector<worker_status>& workers);

}  // namespace mkfan
