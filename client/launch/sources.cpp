#include "client/launch/sources.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/files/files.hpp"
#include "client/tables/read_rows.hpp"

namespace mkfan {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent);
}

/// Whether `folder`, as an input, has the file among its rows, or would have once it is written.
bool is_document_of(const fs::path& folder, const std::string& path) {
  if (is_visible_in(folder, real_path(path))) {
    return true;
  }
  const auto links_to_it = [&](const std::string& name) { return is_same_file(folder / name, path); };
  return fs::exists(path) && std::ranges::any_of(list_documents(folder), links_to_it);
}

[[noreturn]] void refuse_target(const char* option, const std::string& path, const std::string& cause) {
  throw input_error{{.code = "bad-output",
                     .where = {path},
                     .message = fmt::format("the {} {}", option, cause),
                     .remedy = advise("choose-another", {{"option", option}})}};
}

void require_apart(const char* option, const std::string& path, const std::vector<std::string>& sources) {
  for (const std::string& source : sources) {
    if (is_same_file(source, path)) {
      refuse_target(option, path, "would replace this input");
    }
    if (is_folder(source) && is_document_of(source, path)) {
      refuse_target(option, path, "would write into the input folder " + source);
    }
  }
}

}  // namespace

std::vector<std::string> sources_of(const run_options& options, const pb::Program& code,
                                    const runtime_config& config) {
  std::vector<std::string> paths{config.path, config.project_folder + "/.env",
                                 user_config_folder() + "/.env"};
  for (const pb::Program::Machine& each : code.machines()) {
    paths.push_back(each.path());
  }
  for (const named_file& schema : options.schemas) {
    paths.push_back(schema.path);
  }
  // Some of those are only labels, such as that of a machine which came as text.
  std::erase_if(paths, [](const std::string& path) {
    std::error_code absent;
    return !fs::is_regular_file(path, absent);
  });
  for (const named_file& list : options.lists) {
    paths.push_back(list.path == "-" ? "/dev/stdin" : input_file_of(list.path));
  }
  std::ranges::transform(paths, paths.begin(), real_path);
  return paths;
}

void require_sources_spared(const pb::Options& options, const std::vector<std::string>& sources) {
  if (!options.output().empty()) {
    require_apart("output", options.output(), sources);
  }
  if (!options.checkpoint().empty()) {
    require_apart("checkpoint", options.checkpoint(), sources);
    if (!options.output().empty() && real_path(options.checkpoint()) == real_path(options.output())) {
      refuse_target("checkpoint", options.checkpoint(), "names the same file as the output");
    }
  }
}

}  // namespace mkfan
