#pragma once

#include <string>

#include "tests/simulation/coverage.hpp"

namespace mkfan::simulation {

/// Takes a few runs through the faults that `seed` chooses, heals the world, and lets them finish.
/// Returns the first promise that was broken, or nothing.
[[nodiscard]] std::string simulate(std::uint64_t seed, coverage& seen, bool is_verbose);

}  // namespace mkfan::simulation
