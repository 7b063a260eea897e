#pragma once

#include <string>
#include <vector>

#include "frontends/cli/command_line/command.hpp"

namespace mkfan {

/// mkfan(1), in roff.
[[nodiscard]] std::string man_page(const std::vector<command>& commands, const option_list& global);

}  // namespace mkfan
