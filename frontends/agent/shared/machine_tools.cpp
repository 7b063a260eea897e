#include "frontends/agent/shared/machine_tools.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/text.hpp"
#include "client/options/option_table.hpp"
#include "frontends/terminal/envelope.hpp"
#include "frontends/wording/wording.hpp"
#include "workers/tools/builtin/observation.hpp"
#include "workers/tools/settings.hpp"

namespace mkfan {
namespace {

constexpr const char* source_label = "<source>";

[[noreturn]] void refuse_argument(std::string message, std::string remedy) {
  throw input_error{{.code = "bad-argument", .message = std::move(message), .remedy = std::move(remedy)}};
}

/// A finding quotes the line that it is about, so a file of keys must never be read as a machine.
void require_machine(const machine_choice& choice) {
  const std::string& path = choice.path;
  if (choice.source.empty() == path.empty()) {
    refuse_argument("exactly one machine must be given", "give its text, or else its path or name");
  }
  std::error_code unknown;
  const bool is_file = path.find('/') != std::string::npos || std::filesystem::is_regular_file(path, unknown);
  if (path.find('\0') != std::string::npos || (is_file && !path.ends_with(".mkl"))) {
    refuse_argument(fmt::format("'{}' is not a .mkl file", path), "give a .mkl file, or a machine's name");
  }
}

value_list diagnostic_values(const std::vector<diagnostic>& findings) {
  value_list values;
  for (const diagnostic& each : findings) {
    values.push_back(to_value(each, mcp_wording));
  }
  return values;
}

}  // namespace

loaded_machines load_choice(const machine_choice& choice) {
  require_machine(choice);
  loaded_machines loaded = choice.path.empty() ? load_machines_from_source(choice.source, source_label, false)
                                               : load_machines(choice.path, false);
  // A model chose the path, and must not choose the provider and the bindings with it.
  loaded.project_folder = std::filesystem::current_path();
  return loaded;
}

value_map check_document(const machine_choice& choice) {
  require_machine(choice);
  const std::vector<diagnostic> found = choice.path.empty()
                                            ? inspect_source(choice.source, source_label, {.lint = true})
                                            : inspect_machine(choice.path, {.lint = true});
  const auto is_error = [](const diagnostic& each) { return each.level == severity::error; };
  return {{"ok", std::none_of(found.begin(), found.end(), is_error)},
          {"diagnostics", diagnostic_values(found)}};
}

value_map machines_document() {
  const machine_listing listing = list_machines();
  value_list machines;
  for (const machine_file& file : listing.files) {
    machines.push_back(describe(file));
  }
  return {{"machines", std::move(machines)}, {"warnings", diagnostic_values(listing.warnings)}};
}

value_map description_document(const machine_choice& choice) {
  const machine_file file = load_choice(choice).files.front();
  value_map document = describe(file).entries();
  document.set("text", to_valid_utf8(file.source));
  return document;
}

value_map refusal_document(const input_error& refusal) {
  return {{"error", to_string(refusal.findings().front(), mcp_wording)},
          {"diagnostics", diagnostic_values(refusal.findings())}};
}

file_tools open_workspace(const run_options& options) {
  return file_tools{read_tool_settings(load_config(".", options.config), {options.workspace}).files};
}

std::string file_in(const file_tools& workspace, const std::string& path) {
  try {
    return workspace.readable_file(path);
  } catch (const tool_refusal& cause) {
    refuse_argument(fmt::format("'{}': {}", path, cause.what()), "name a file in " + workspace.root());
  }
}

void add_context_values(const value& arguments, run_options& options) {
  if (option_named("set").set(arguments["inputs"].entries(), options)) {
    refuse_argument("a key of `inputs` is empty or nested too deeply", "use a key of the machine's context");
  }
}

launch_request request_for(loaded_machines machines, const value& arguments, run_options options) {
  value_map files;
  for (const auto& [key, path] : arguments["input_files"].entries()) {
    files.set(key, file_in(open_workspace(options), path.text()));
  }
  if (option_named("input").set(files, options)) {
    refuse_argument("a key of `input_files` is empty or nested too deeply",
                    "use a key of the machine's context");
  }
  add_context_values(arguments, options);
  options.suspend_on_budget = true;
  return {std::move(machines), std::move(options)};
}

}  // namespace mkfan
