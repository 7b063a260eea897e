#include "client/project/library.hpp"

#include <fmt/format.h>

#include <set>

#include "base/files/files.hpp"
#include "base/os/variable.hpp"
#include "machines/embedded.hpp"

namespace mkfan {
namespace {

/// A name is spelled out in the file that defines it, unless that is UTF-16 or uses an escape.
bool may_define(const std::string& source, const std::string& name) {
  return source.find(name) != std::string::npos || source.find('\0') != std::string::npos ||
         source.find("\\u") != std::string::npos;
}

}  // namespace

std::string user_machines_folder() {
  if (const std::string own = process_variable("MKLANG_DATA_DIR"); !own.empty()) {
    return own + "/machines";
  }
  const std::string shared = process_variable("XDG_DATA_HOME");
  return (shared.empty() ? process_variable("HOME") + "/.local/share" : shared) + "/mklang/machines";
}

std::vector<machine_root> machine_roots(const std::string& project_folder) {
  return {{"/usr/share/mklang/machines", machine_origin::system},
          {user_machines_folder(), machine_origin::user},
          {project_folder},
          {project_folder + "/machines"}};
}

diagnostic as_skipped_file(diagnostic cause) {
  cause.level = severity::warning;
  cause.code = "skipped-machine";
  cause.message = "skipped a broken machine file: " + cause.message;
  return cause;
}

std::shared_ptr<const parsed_machine> parse_machine(machine_file file) {
  yaml_document yaml = parse_yaml(file.source, file.path);
  machine built = build_machine(yaml.root);
  file.name = built.name;
  file.document = yaml.root;
  return std::make_shared<parsed_machine>(parsed_machine{std::move(file), std::move(yaml), std::move(built)});
}

std::vector<machine_library::candidate>& machine_library::candidates() {
  if (candidates_) {
    return *candidates_;
  }
  std::vector<candidate>& all = candidates_.emplace();
  for (const embedded_file& each : standard_machines()) {
    all.push_back({{.path = fmt::format("<stdlib>/{}", each.name),
                    .source = std::string{each.content},
                    .origin = machine_origin::standard}});
  }
  std::size_t rank = 0;
  for (const machine_root& root : machine_roots(project_folder_)) {
    ++rank;
    for (const std::string& path : files_in(root.folder, {".mkl"})) {
      try {
        all.push_back({{.path = path, .source = read_document(path), .origin = root.origin}, rank});
      } catch (const input_error& failure) {
        warnings_.push_back(as_skipped_file(failure.findings().front()));
      }
    }
  }
  return all;
}

std::shared_ptr<const parsed_machine> machine_library::parse(candidate& each) {
  if (!each.tried) {
    each.tried = true;
    try {
      const auto parsed = parse_machine(each.file);
      if (parsed->file.name.empty()) {
        throw input_error{parsed->yaml.at_value(
            {"machine"}, {.message = "it has no name", .remedy = "add 'machine: NAME'"})};
      }
      each.parsed = parsed;
    } catch (const input_error& failure) {
      warnings_.push_back(as_skipped_file(failure.findings().front()));
    }
  }
  return each.parsed;
}

std::shared_ptr<const parsed_machine> machine_library::look_up(const std::string& name) {
  if (const auto known = by_name_.find(name); known != by_name_.end()) {
    return known->second;
  }
  const candidate* winner = nullptr;
  for (auto each = candidates().rbegin(); each != candidates().rend(); ++each) {
    if (winner != nullptr && each->rank != winner->rank) {
      break;
    }
    const auto parsed = may_define(each->file.source, name) ? parse(*each) : nullptr;
    if (parsed == nullptr || parsed->file.name != name) {
      continue;
    }
    if (winner == nullptr) {
      winner = &*each;
    } else {
      warnings_.push_back(parsed->yaml.at_value(
          {"machine"},
          {.level = severity::warning,
           .code = "duplicate-machine",
           .message = fmt::format("{} also defines '{}', and is the one in use", winner->file.path, name),
           .remedy = "give each machine a name of its own"}));
    }
  }
  return by_name_[name] = winner != nullptr ? winner->parsed : nullptr;
}

const machine* machine_library::find(const std::string& name) {
  const auto parsed = look_up(name);
  return parsed != nullptr ? &parsed->built : nullptr;
}

std::vector<std::string> machine_library::names() {
  std::set<std::string> all;
  for (candidate& each : candidates()) {
    if (const auto parsed = parse(each)) {
      all.insert(parsed->file.name);
    }
  }
  return {all.begin(), all.end()};
}

}  // namespace mkfan
