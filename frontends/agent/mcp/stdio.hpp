#pragma once

#include "frontends/agent/mcp/run_tools.hpp"
#include "frontends/terminal/terminal.hpp"

namespace mkfan::mcp {

/// Serves one client on standard input and output, until the input ends or a signal comes. The runs still
/// at work in this process are then suspended.
void serve_stdio(const server_options& options, terminal& term);

}  // namespace mkfan::mcp
