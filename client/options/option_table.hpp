#pragma once

#include <string_view>
#include <vector>

#include "client/options/option.hpp"

namespace mkfan {

/// Every option of a run, in the order of the help. The flags, the HTTP API's fields and MCP's schemas are
/// made from it.
[[nodiscard]] const std::vector<run_option>& option_table();

/// @pre The table has it.
[[nodiscard]] const run_option& option_named(std::string_view name);

}  // namespace mkfan
