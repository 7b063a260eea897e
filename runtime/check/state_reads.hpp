#pragma once

#include "runtime/check/data_flow.hpp"
#include "runtime/check/findings.hpp"

namespace mkfan {

/// A machine as the host, or one call state, starts it.
struct machine_start {
  const machine* owner = nullptr;
  machine_inputs inputs;
  std::string caller;         ///< "state 'map' of 'top'"; empty for the host.
  bool is_host_known = true;  ///< False when the run's inputs are yet to be given.
};

/// Checks all that `state` reads: its `over`, `prompt`, `input` and comparing hooks. Gives what its `input`
/// passes on. @pre `flow.can_run(state)`
machine_inputs check_reads(findings& found, data_flow& flow, const machine_start& start,
                           const machine_state& state);

}  // namespace mkfan
