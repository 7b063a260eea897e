#pragma once

#include "base/diagnostic.hpp"
#include "client/inspect/run_reader.hpp"

namespace mkfan {

/// What a stopped run is about to go on under.
struct next_terms {
  const pb::Resumed& terms;
  bool has_new_values = false;
  std::uint64_t redone = 0;  ///< Failed branches.
};

struct reached_limit {
  diagnostic finding;  ///< `limit-reached`, with what is used, the limit, and how to raise it.
  std::string error;   ///< With which the run would stop.
};

/// The limit on tokens, dollars, steps or failures that would stop the run again before it did anything.
[[nodiscard]] std::optional<reached_limit> limit_in_the_way(run_reader& reader, const next_terms& next);

}  // namespace mkfan
