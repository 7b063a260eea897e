#pragma once

#include <set>

#include "base/time.hpp"
#include "client/store/run_store.hpp"

namespace mkfan {

struct removal_request {
  std::vector<std::string> runs;
  /// Also every run that is not live and has not changed for this long. It limits `cache` too.
  std::optional<duration> older_than;
  bool cache = false;
  bool force = false;  ///< Removes the named runs even if they are live.
};

struct pruned_cache {
  std::uint64_t removed = 0;
  std::uint64_t undated = 0;  ///< Kept, because neither the entry nor the store tells its age.
};

struct removal {
  std::set<std::string> runs;
  std::optional<pruned_cache> replies;  ///< Counted only when the cache was pruned by age.
};

/// @throws input_error for a live run, or, before anything is removed, for an unknown one.
[[nodiscard]] removal remove_stored(const run_store& store, const removal_request& request);

}  // namespace mkfan
