#pragma once

#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "client/store/store_options.hpp"
#include "workers/tools/tools.hpp"

namespace mkfan {

struct checkup_options {
  std::string config;    ///< Empty for the first one found.
  std::string provider;  ///< Empty for the active one.
  tool_grants grants;
  store_options store;
  bool call_models = false;
};

enum class health { ok, warning, error };

struct checkup_item {
  std::string name;  ///< "config", "provider openai", "tool calc".
  health status = health::ok;
  std::string detail;
};

struct checkup {
  std::vector<checkup_item> items;
  std::vector<diagnostic> diagnostics;  ///< The cause and the remedy for the items that are not ok.
};

/// Looks at all that a run in the current folder would use, and goes on past whatever is broken.
/// It writes nothing, and spends nothing without `call_models`. No text of the result holds a key.
[[nodiscard]] checkup examine(const checkup_options& options);

}  // namespace mkfan
