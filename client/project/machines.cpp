#include "client/project/machines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/files/files.hpp"
#include "base/text.hpp"
#include "client/project/library.hpp"
#include "runtime/check/findings.hpp"

namespace mkfan {
namespace {

namespace fs = std::filesystem;

bool is_error(const diagnostic& finding) {
  return finding.level == severity::error;
}

/// Without symbolic links resolved, so that a linked file belongs to the project that links it.
fs::path absolute_folder(const fs::path& folder) {
  return (fs::absolute(folder.empty() ? "." : folder) / "").lexically_normal().parent_path();
}

bool is_path(const std::string& path_or_name) {
  std::error_code ignored;
  return path_or_name.ends_with(".mkl") || path_or_name.find('/') != std::string::npos ||
         fs::is_regular_file(path_or_name, ignored);
}

std::string project_of(const std::string& path_or_name) {
  if (!is_path(path_or_name)) {
    return fs::current_path();
  }
  const fs::path folder = absolute_folder(fs::path{path_or_name}.parent_path());
  return folder.filename() == "machines" ? folder.parent_path() : folder;
}

machine_file find_file(const std::string& path_or_name, machine_library& library) {
  if (is_path(path_or_name)) {
    return {.path = path_or_name, .source = read_document(path_or_name)};
  }
  if (const auto parsed = library.look_up(path_or_name)) {
    return parsed->file;
  }
  const auto meant = nearest_name(path_or_name, library.names());
  std::vector<diagnostic> all{
      {.code = "unknown-machine",
       .message = fmt::format("no file or machine is named '{}'", path_or_name),
       .remedy = meant ? fmt::format("did you mean '{}'?", *meant) : advise("name-machine")}};
  all.insert(all.end(), library.warnings().begin(), library.warnings().end());
  throw input_error{std::move(all)};
}

struct survey {
  std::vector<machine_file> files;
  std::vector<yaml_document> documents;
  std::vector<diagnostic> findings;
};

/// Checks `top` and all that it can call. Most of a callee's warnings are left for when it is checked itself.
survey survey_from(machine_file top, machine_library& library, check_options options) {
  std::vector<std::shared_ptr<const parsed_machine>> reached;
  try {
    reached.push_back(parse_machine(std::move(top)));
  } catch (const input_error& failure) {
    return {.findings = failure.findings()};
  }
  library.prefer(reached.front());
  std::set<std::string> seen{reached.front()->file.name};
  survey result;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const parsed_machine& each = *reached[i];
    result.files.push_back(each.file);
    result.documents.push_back(each.yaml);
    for (diagnostic& finding : check_machine(each.yaml, library, {options.strict, options.lint && i == 0})) {
      if (i == 0 || is_error(finding) || is_prompt_warning(finding)) {
        result.findings.push_back(std::move(finding));
      }
    }
    for (const machine_state& state : each.built.states) {
      const bool is_new = state.kind == state_kind::call && seen.insert(state.target).second;
      if (auto callee = is_new ? library.look_up(state.target) : nullptr) {
        reached.push_back(std::move(callee));
      }
    }
  }
  result.findings.insert(result.findings.end(), library.warnings().begin(), library.warnings().end());
  return result;
}

/// Adds what `run` would refuse. In a broken machine, that would mostly follow from its errors.
std::vector<diagnostic> with_data_findings(survey checked, check_options options) {
  if (!has_errors(checked.findings)) {
    for (diagnostic& finding : check_data(checked.documents, std::nullopt)) {
      if (options.lint || !is_lint_finding(finding)) {
        checked.findings.push_back(std::move(finding));
      }
    }
  }
  return std::move(checked.findings);
}

loaded_machines accept(survey checked, std::string project_folder) {
  if (has_errors(checked.findings)) {
    // A skipped file stays, since it may be why a machine is unknown.
    std::erase_if(checked.findings,
                  [](const diagnostic& each) { return !is_error(each) && each.code != "skipped-machine"; });
    throw input_error{std::move(checked.findings)};
  }
  return {checked.files.front().name, std::move(checked.files), std::move(checked.findings),
          std::move(project_folder)};
}

}  // namespace

std::string_view to_string(machine_origin origin) {
  constexpr std::array<std::string_view, 4> names{"stdlib", "system", "user", "local"};
  return names.at(static_cast<std::size_t>(origin));
}

loaded_machines load_machines(const std::string& path_or_name, bool strict) {
  const std::string project = project_of(path_or_name);
  machine_library library{project};
  return accept(survey_from(find_file(path_or_name, library), library, {.strict = strict}), project);
}

loaded_machines load_machines_from_source(std::string source, const std::string& label, bool strict) {
  machine_library library{fs::current_path()};
  return accept(survey_from({.path = label, .source = std::move(source)}, library, {.strict = strict}),
                fs::current_path());
}

std::vector<diagnostic> inspect_machine(const std::string& path_or_name, check_options options) {
  machine_library library{project_of(path_or_name)};
  return with_data_findings(survey_from(find_file(path_or_name, library), library, options), options);
}

std::vector<diagnostic> inspect_source(std::string source, const std::string& label, check_options options) {
  machine_library library{fs::current_path()};
  return with_data_findings(survey_from({.path = label, .source = std::move(source)}, library, options),
                            options);
}

machine_listing list_machines(const std::string& folder) {
  machine_library library{absolute_folder(folder)};
  machine_listing listing;
  for (const std::string& name : library.names()) {
    const auto parsed = library.look_up(name);
    if (parsed == nullptr) {
      continue;
    }
    const std::vector<diagnostic> all = check_machine(parsed->yaml, library, {});
    if (const auto error = std::find_if(all.begin(), all.end(), is_error); error != all.end()) {
      listing.warnings.push_back(as_skipped_file(*error));
    } else {
      listing.files.push_back(parsed->file);
    }
  }
  listing.warnings.insert(listing.warnings.end(), library.warnings().begin(), library.warnings().end());
  return listing;
}

std::vector<std::string> project_machine_files(const std::string& folder) {
  std::vector<std::string> paths = files_in(folder, {".mkl"});
  const std::vector<std::string> below = files_in(fs::path{folder} / "machines", {".mkl"});
  paths.insert(paths.end(), below.begin(), below.end());
  if (paths.empty()) {
    throw input_error{diagnostic{.code = "no-machines",
                                 .where = {folder},
                                 .message = "no .mkl file is in the folder or in its machines/",
                                 .remedy = advise("start-project")}};
  }
  return paths;
}

value describe(const machine_file& file) {
  const machine built = build_machine(file.document);
  value_list states;
  for (const machine_state& state : built.states) {
    states.emplace_back(state.name);
  }
  return value_map{{"name", built.name},
                   {"entry", built.entry},
                   {"budget", built.budget},
                   {"default_tier", to_string(built.default_tier)},
                   {"result", file.document["result"]},
                   {"context", built.context},
                   {"states", std::move(states)},
                   {"source", to_string(file.origin)},
                   {"path", to_valid_utf8(file.path)}};
}

}  // namespace mkfan
