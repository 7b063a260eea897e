#pragma once

#include "wire/ports/ports.hpp"

namespace mkfan {

struct pruned_cache {
  std::uint64_t removed = 0;
  std::uint64_t undated = 0;  ///< Kept, because neither the entry nor the store tells its age.
};

/// Erases the cached replies that were recorded before `cutoff_ms`, in Unix time.
[[nodiscard]] pruned_cache prune_cache(key_value& keys, std::int64_t cutoff_ms);

}  // namespace mkfan
