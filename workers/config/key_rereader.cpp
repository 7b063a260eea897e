#include "workers/config/key_rereader.hpp"

#include <algorithm>
#include <filesystem>

#include "base/files/files.hpp"

namespace mkfan {
namespace {

/// A pipe, as a password manager offers one, could keep its reader waiting.
bool can_be_read_again(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

layered_environment environment_now(const runtime_config& config) {
  const std::vector<env_file>& before = config.environment.files;
  layered_environment now;
  for (const std::string& path : env_file_paths(config.project_folder)) {
    if (can_be_read_again(path)) {
      now.files.push_back(parse_env_file(read_document(path), path));
    } else if (const auto known = std::ranges::find(before, path, &env_file::path); known != before.end()) {
      now.files.push_back(*known);
    }
  }
  return now;
}

std::optional<api_key> key_now(runtime_config config, const provider_config& provider) try {
  config.environment = environment_now(config);
  const std::string source = config.environment.source_of(provider.api_key_env);
  if (source.empty() && !can_be_read_again(provider.api_key_file)) {
    return std::nullopt;
  }
  std::string text = provider_key(config, provider);
  if (text.empty()) {
    return std::nullopt;
  }
  return api_key{std::move(text),
                 source.empty() ? provider.api_key_file : provider.api_key_env + " in " + source};
} catch (const input_error&) {
  return std::nullopt;
}

}  // namespace

std::vector<std::string> env_file_paths(const std::string& project_folder) {
  return {project_folder + "/.env", user_config_folder() + "/.env"};
}

key_reader key_rereader(runtime_config config, provider_config provider) {
  return [config = std::move(config), provider = std::move(provider)] { return key_now(config, provider); };
}

}  // namespace mkfan
