#pragma once

#include <map>
#include <vector>

#include "workers/config/config.hpp"
#include "workers/tools/bound/binding.hpp"
#include "workers/tools/builtin/file_tools.hpp"
#include "workers/tools/builtin/search.hpp"
#include "workers/tools/tools.hpp"

namespace mkfan {

/// The config's `tools` and `bindings`, with flags and variables applied.
struct tool_settings {
  file_settings files;
  search_settings search;
  std::vector<binding> bindings;
  std::map<std::string, advice> missing_setup;  ///< `tool_traits::setup`, by built-in.
};

/// @throws input_error with all that is wrong in the two blocks.
[[nodiscard]] tool_settings read_tool_settings(const runtime_config& config, const tool_grants& grants);

}  // namespace mkfan
