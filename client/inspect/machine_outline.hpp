#pragma once

#include "client/inspect/run_reader.hpp"

namespace mkfan {

/// What it takes to draw one of a run's machines; the empty name is the top one.
/// `{name, entry, states: [{name, kind, target, over, sample, gates: [{when, policy, to}]}]}`
/// @throws input_error when the run has no such machine.
[[nodiscard]] value_map machine_outline(run_reader& reader, const std::string& name);

}  // namespace mkfan
