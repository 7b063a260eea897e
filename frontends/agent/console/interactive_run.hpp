#pragma once

#include "client/launch/launch.hpp"
#include "frontends/agent/console/dialogue.hpp"

namespace mkfan {

/// Answers a call to one of the console's own tools. Nothing for any other name.
using own_tools = std::function<std::optional<std::string>(const tool_call&, chunk_source&)>;

/// Runs a machine in front of the user, who is asked before an effectful tool, at an escalation, and at an
/// exhausted budget. It returns when the run has ended, or the user has left it suspended.
///
/// With `tools` it is the agent, whose tool calls are shown. Of any other machine, the states are.
/// @throws input_error when the run is refused.
[[nodiscard]] run_reader run_interactively(launch_request request, const run_store& store, dialogue& user,
                                           const own_tools& tools = {});

}  // namespace mkfan
