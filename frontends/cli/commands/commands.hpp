#pragma once

#include <vector>

#include "frontends/cli/command_line/command.hpp"

namespace mkfan {

/// Every subcommand, in the order of `mkfan --help`.
[[nodiscard]] std::vector<command> all_commands();

}  // namespace mkfan
