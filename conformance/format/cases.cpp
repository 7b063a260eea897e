#include "conformance/format/cases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/embedded.hpp"
#include "base/files/files.hpp"
#include "base/text.hpp"
#include "conformance/format/script_shape.hpp"
#include "runtime/value/format.hpp"

namespace mkfan {

const embedded_files& conformance_case_files();

namespace {

yaml_document parse_checked(std::string_view text, const std::string& path, void (*check)(findings&)) {
  yaml_document document = parse_yaml(text, path);
  findings found{document};
  check(found);
  if (std::vector<diagnostic> errors = found.take(); !errors.empty()) {
    throw input_error{std::move(errors)};
  }
  return document;
}

std::optional<std::int64_t> read_count(const value& number) {
  constexpr double largest = 1e18;
  return number.is_null() ? std::nullopt
                          : std::optional{static_cast<std::int64_t>(std::min(number.number_or(0), largest))};
}

scripted_options read_options(const value& run) {
  scripted_options options{.cost_budget = read_count(run["cost_budget"]),
                           .halt_on_truncate = run["on_truncate"].text() == "halt",
                           .halt_on_untrusted_flow = run["on_untrusted_flow"].text() == "halt",
                           .prompt_value_chars = read_count(run["prompt_value_chars"]),
                           .escalate_suspend = run["escalate_suspend"].truthy(),
                           .suspendable = run["suspendable"].truthy(),
                           .auto_budget = run["auto_budget"].truthy()};
  for (const auto& [tool, effect] : run["tool_effects"].entries()) {
    (effect.text() == "read" ? options.read_only_tools : options.effectful_tools).insert(tool);
  }
  return options;
}

/// What a case and a scenario have in common.
scripted_case read_run(const yaml_document& document, const yaml_path& path, const value& run) {
  scripted_case read{.description = std::string{trim(run["description"].text())},
                     .where = document.at_key(path / "expect", {}).where,
                     .inputs = run["context"].entries(),
                     .run = read_options(run["run"]),
                     .script = value_map{{"llm", run["llm"]},
                                         {"tools", run["tools"]},
                                         {"hooks", run["hooks"]},
                                         {"faults", run["faults"]}},
                     .expect = run["expect"]};
  read.path = read.where.file;
  for (const auto& [key, content] : run["input"].entries()) {
    read.inputs.set(key, content);
  }
  return read;
}

/// The machine cut down to one execution of one state: no fan-out, no gate, and that state's result.
value state_alone(const value& machine, const std::string& name) {
  value_map state = machine["states"][name].entries();
  for (const char* key : {"over", "sample", "accumulate"}) {
    state.set(key, {});
  }
  state.set("gates", value_list{value_map{{"when", "otherwise"}, {"then", "ok"}, {"to", "END"}}});
  value_map alone = machine.entries();
  alone.set("entry", name);
  alone.set("result", {});
  alone.set("states", value_map{{name, std::move(state)}});
  return alone;
}

/// The whole machine keeps its name, since the state may call it.
void narrow_to_state(scripted_case& read, const yaml_document& document, const yaml_path& path,
                     const std::string& name) {
  const value whole = read.machines[read.top];
  if (!whole["states"].entries().contains(name)) {
    throw input_error{document.at_value(
        path, {.code = "unknown-state",
               .message = fmt::format("machine '{}' has no state '{}'", read.top, name),
               .remedy = fmt::format("use one of: {}", fmt::join(whole["states"].entries().keys(), ", "))})};
  }
  read.top += "/" + name;
  read.machines.set(read.top, state_alone(whole, name));
}

std::vector<std::string> case_files(const std::string& path) {
  if (!is_folder(path)) {
    return {path};
  }
  std::vector<std::string> files = files_in(path, {".yaml", ".yml"});
  if (files.empty()) {
    throw input_error{
        diagnostic{.code = "no-cases",
                   .where = {path},
                   .message = "the folder has no .yaml or .yml file",
                   .remedy = "name the folder that holds the cases; subfolders are not searched"}};
  }
  return files;
}

}  // namespace

scripted_case parse_case(std::string_view text, const std::string& path) {
  const yaml_document document = parse_checked(text, path, check_case_file);
  const value& root = document.root;
  scripted_case read = read_run(document, {}, root);
  read.name = root["case"].truthy() ? root["case"].text() : to_valid_utf8(path);
  read.top = root["machine"]["machine"].text();
  read.machines = root["registry"].entries();
  read.machines.set(read.top, root["machine"]);
  return read;
}

std::vector<scripted_case> load_cases(const std::vector<std::string>& paths) {
  std::vector<scripted_case> cases;
  std::vector<diagnostic> errors;
  for (const std::string& path : paths) {
    for (const std::string& file : case_files(path)) {
      try {
        cases.push_back(parse_case(read_document(file), file));
      } catch (const input_error& failure) {
        errors.insert(errors.end(), failure.findings().begin(), failure.findings().end());
      }
    }
  }
  if (!errors.empty()) {
    throw input_error{std::move(errors)};
  }
  return cases;
}

std::vector<scripted_case> builtin_cases() {
  std::vector<scripted_case> cases;
  for (const embedded_file& file : conformance_case_files()) {
    cases.push_back(parse_case(file.content, "<built-in>/" + std::string{file.name}));
  }
  return cases;
}

std::vector<scripted_case> parse_scenarios(std::string_view text, const std::string& path,
                                           const std::string& top, const value_map& machines) {
  const yaml_document document = parse_checked(text, path, check_test_script);
  std::vector<scripted_case> scenarios;
  for (const value& each : document.root["scenarios"].items()) {
    scripted_case read = read_run(document, yaml_path{"scenarios"} / scenarios.size(), each);
    read.name = each["name"].is_null() ? "scenario " + std::to_string(scenarios.size() + 1)
                                       : format_value(each["name"], no_chunks()).text;
    read.top = top;
    read.machines = machines;
    if (each["state"].truthy()) {
      narrow_to_state(read, document, yaml_path{"scenarios"} / scenarios.size() / "state",
                      each["state"].text());
    }
    scenarios.push_back(std::move(read));
  }
  return scenarios;
}

std::vector<scripted_case> load_scenarios(const std::string& path, const std::string& top,
                                          const value_map& machines) {
  return parse_scenarios(read_document(path), path, top, machines);
}

}  // namespace mkfan
