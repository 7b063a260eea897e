#pragma once

#include <set>

#include "runtime/check/findings.hpp"
#include "workers/config/config.hpp"

/// A provider's `headers`. Any value may be a secret, so no diagnostic quotes one.
namespace mkfan {

void check_headers(findings& found, const yaml_path& path, const value& headers);

/// The provider with the `headers` of its block, for its backend alone.
/// @throws input_error when a variable that they name is unset, or holds what no header can.
[[nodiscard]] provider_config with_headers(const runtime_config& config, provider_config provider);

/// Every variable that any provider's headers name. A tool does not inherit these.
[[nodiscard]] std::set<std::string> header_variables(const runtime_config& config);

}  // namespace mkfan
