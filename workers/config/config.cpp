#include "workers/config/config.hpp"

#include <array>
#include <filesystem>

#include "base/embedded.hpp"
#include "base/files/files.hpp"
#include "base/os/variable.hpp"
#include "runtime/check/findings.hpp"
#include "workers/config/config_check.hpp"
#include "workers/config/key_rereader.hpp"

namespace mkfan {

/// defaults.yaml, put here by the build.
const embedded_files& default_config();

namespace {

namespace fs = std::filesystem;

struct config_source {
  config_layer layer = config_layer::built_in;
  std::string path;
};

/// A broken link is present: passing over it would quietly use another provider.
bool is_present(const std::string& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

config_source choose_source(const std::string& project_folder, const std::string& named_file) {
  if (!named_file.empty()) {
    return {config_layer::flag, named_file};
  }
  if (const std::string named = process_variable("MKLANG_CONFIG"); !named.empty()) {
    return {config_layer::variable, named};
  }
  for (const config_source& each :
       {config_source{config_layer::project, project_folder + "/config/runtime.yaml"},
        config_source{config_layer::user, user_config_folder() + "/runtime.yaml"},
        config_source{config_layer::system, "/etc/mklang/runtime.yaml"}}) {
    if (is_present(each.path)) {
      return each;
    }
  }
  return {config_layer::built_in, "<built-in config>"};
}

/// People do paste keys into a config, so its lines are never shown.
std::vector<diagnostic> without_excerpts(std::vector<diagnostic> all) {
  for (diagnostic& each : all) {
    each.excerpt.clear();
  }
  return all;
}

yaml_document read_checked(const config_source& source) {
  try {
    const bool built_in = source.layer == config_layer::built_in;
    yaml_document document =
        parse_yaml(built_in ? std::string{default_config_text()} : read_document(source.path), source.path);
    std::vector<diagnostic> found = check_config(document);
    if (has_errors(found)) {
      throw input_error{std::move(found)};
    }
    document.warnings.insert(document.warnings.end(), found.begin(), found.end());
    return document;
  } catch (const input_error& failure) {
    throw input_error{without_excerpts(failure.findings())};
  }
}

layered_environment read_environment(const std::string& project_folder) {
  layered_environment environment;
  for (const std::string& path : env_file_paths(project_folder)) {
    if (is_present(path) && !is_folder(path)) {  // Python's virtual environments are often named .env.
      environment.files.push_back(parse_env_file(read_document(path), path));
    }
  }
  return environment;
}

/// A project config under a name that is not read, which would leave another layer in charge unnoticed.
void warn_of_misplaced_file(runtime_config& config) {
  for (const char* name : {"/config/runtime.yml", "/config/runtime.yaml.txt", "/runtime.yaml"}) {
    const std::string path = config.project_folder + name;
    if (path != config.path && is_present(path)) {
      config.warnings.push_back({.level = severity::warning,
                                 .code = "misplaced-config",
                                 .where = {path},
                                 .message = "this file is not read; the config in use is " + config.path,
                                 .remedy = advise("rename-config")});
    }
  }
}

}  // namespace

runtime_config load_config(const std::string& project_folder, const std::string& named_file) {
  const config_source source = choose_source(project_folder, named_file);
  runtime_config config{source.layer, source.path, project_folder, read_checked(source)};
  config.environment = read_environment(project_folder);
  config.warnings = without_excerpts(config.document.warnings);
  for (const env_file& file : config.environment.files) {
    config.warnings.insert(config.warnings.end(), file.warnings.begin(), file.warnings.end());
  }
  if (config.layer > config_layer::project) {
    warn_of_misplaced_file(config);
  }
  return config;
}

std::string user_config_folder() {
  if (std::string own = process_variable("MKLANG_CONFIG_DIR"); !own.empty()) {
    return own;
  }
  const std::string shared = process_variable("XDG_CONFIG_HOME");
  return (shared.empty() ? process_variable("HOME") + "/.config" : shared) + "/mklang";
}

std::string_view default_config_text() {
  return default_config().front().content;
}

}  // namespace mkfan
