#pragma once

#include "workers/config/api_key.hpp"
#include "workers/config/config.hpp"

namespace mkfan {

/// Where `.env` files are looked for, the strongest first.
[[nodiscard]] std::vector<std::string> env_file_paths(const std::string& project_folder);

/// Looks for the key where `provider_key` does, in the files as they are when it is called.
[[nodiscard]] key_reader key_rereader(runtime_config config, provider_config provider);

}  // namespace mkfan
