#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/yaml/yaml.hpp"
#include "workers/config/environment.hpp"
#include "workers/config/provider_config.hpp"

/// mklang's `runtime.yaml` and `.env` files, with mkfan's additions. No diagnostic made here holds a key.
namespace mkfan {

/// Where a config is looked for, in this order. The first one found is the only one read.
enum class config_layer { flag, variable, project, user, system, built_in };

struct runtime_config {
  config_layer layer = config_layer::built_in;
  std::string path;  ///< Of the file, or a label for the built-in defaults.
  std::string project_folder;
  /// `root["bindings"]` and `root["tools"]` are each a map or null. What they hold is not checked here.
  yaml_document document;
  layered_environment environment;  ///< With the project's `.env`, then the user's.
  std::vector<diagnostic> warnings;
};

/// `named_file` is the value of `--config`, or empty.
/// @throws input_error with all that is wrong in the file. A missing key is not yet an error.
[[nodiscard]] runtime_config load_config(const std::string& project_folder,
                                         const std::string& named_file = {});

/// The config's providers in the file's order, and `sim`.
[[nodiscard]] std::vector<std::string> provider_names(const runtime_config& config);

/// The provider of that name; for an empty name, the active one. `find_routing` has all that a run calls.
/// @throws input_error when there is none, or when its block does not say how to reach it.
[[nodiscard]] provider_config find_provider(const runtime_config& config, const std::string& name = {});

/// The same for a block that is not the config's own, as a route's is.
[[nodiscard]] provider_config read_provider(const runtime_config& config, const std::string& name,
                                            const value& block);

/// Empty for a provider that needs none.
/// @throws input_error, naming the variable and where to set it, when the key is missing or malformed.
[[nodiscard]] std::string provider_key(const runtime_config& config, const provider_config& provider);

/// Every variable that may hold a provider's key, configured or customary, sorted. Tools are not given these.
[[nodiscard]] std::vector<std::string> key_variables(const runtime_config& config);

/// Holds the user's `runtime.yaml` and `.env`: `$MKLANG_CONFIG_DIR`, or else `$XDG_CONFIG_HOME/mklang`.
[[nodiscard]] std::string user_config_folder();

/// The built-in defaults: a commented `runtime.yaml`, fit to start a project with.
[[nodiscard]] std::string_view default_config_text();

}  // namespace mkfan
