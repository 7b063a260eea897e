#pragma once

#include "client/options/run_options.hpp"

namespace mkfan::mcp {

/// tools.yaml, in which each argument that names an `option` has got that option's schema.
[[nodiscard]] value tool_catalog();

/// Sets the option of each such argument. @pre They fit their tool's schema.
void apply_option_arguments(const value& arguments, run_options& target);

}  // namespace mkfan::mcp
