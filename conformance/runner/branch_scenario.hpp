#pragma once

#include "client/inspect/run_reader.hpp"

namespace mkfan {

struct branch_scenario {
  std::string machine;  ///< The file or the name to test it on.
  std::string script;   ///< A test script in YAML, with one scenario.
  /// Where the scenario, run on the stored machines, departs from what the branch did.
  std::vector<std::string> departures;
};

/// Scripts the stored replies of a finished branch, and expects its output or its error.
/// @throws input_error for a branch that no scenario can stand for.
[[nodiscard]] branch_scenario scenario_of(run_reader& reader, const std::string& name);

}  // namespace mkfan
