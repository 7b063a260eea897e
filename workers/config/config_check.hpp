#pragma once

#include <string>
#include <vector>

#include "runtime/yaml/yaml.hpp"

namespace mkfan {

/// Every error and warning in a `runtime.yaml`, but for what `tools` and `bindings` hold.
[[nodiscard]] std::vector<diagnostic> check_config(const yaml_document& document);

/// Whether the provider `name`, with this block, is called through Anthropic's Messages API.
[[nodiscard]] bool speaks_anthropic(const std::string& name, const value& block);
/// `local` does by default only at its default address: any other may be any server.
[[nodiscard]] bool speaks_ollama(const std::string& name, const value& block);

}  // namespace mkfan
