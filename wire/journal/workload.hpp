#pragma once

#include "wire/journal/run_state.hpp"

namespace mkfan {

/// The group whose progress says most: the outermost open fan-out or fold. Null if there is none.
[[nodiscard]] const open_group* leading_group(const run_state& run);

/// A group's tasks and the branches below them, counted alike. So a nested fan-out moves on steadily, though
/// its own tasks finish late and together.
struct workload {
  std::uint64_t finished = 0;
  double left = 0;  ///< A task that has yet to open its fan-outs is taken to be like the others.
};

/// It visits each unfinished task that has a past. Those that wait for people are no work that is left.
[[nodiscard]] workload workload_of(const run_state& run, const open_group& group);

}  // namespace mkfan
