#pragma once

#include "runtime/check/findings.hpp"

namespace mkfan {

/// Checks what the block of provider `name` says of other providers: its `fallback`, and each tier or judge
/// that is not just a model's name.
void check_routes(findings& found, const std::string& name);

}  // namespace mkfan
