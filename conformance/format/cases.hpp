#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "runtime/value/value.hpp"

/// Scripted runs: conformance cases, and the scenarios of a test script. Each loader throws `input_error`
/// with all that is wrong with a file. The machines themselves are not checked.
namespace mkfan {

/// What a case gives under `run`.
struct scripted_options {
  std::optional<std::int64_t> cost_budget;  ///< In tokens.
  bool halt_on_truncate = false;
  bool halt_on_untrusted_flow = false;
  std::optional<std::size_t> prompt_value_chars;  ///< 0 for no cut.
  std::set<std::string> read_only_tools;          ///< Those that `tool_effects` classes as `read`.
  std::set<std::string> effectful_tools;          ///< Those that it classes as `effect`.
  bool escalate_suspend = false;
  bool suspendable = false;
  bool auto_budget = false;
};

struct scripted_case {
  std::string name;
  std::string description;
  std::string path;
  location where;  ///< Of its `expect`.
  std::string top;
  value_map machines;  ///< Documents by name, the top machine's among them.
  value_map inputs;    ///< `context`, overlaid by `input`.
  scripted_options run;
  value script;  ///< For `scripted_oracle`.
  value expect;  ///< For `match`.
};

[[nodiscard]] scripted_case parse_case(std::string_view text, const std::string& path);
/// The cases in these files, and in the .yaml and .yml files of these folders. A folder with none is an
/// error.
[[nodiscard]] std::vector<scripted_case> load_cases(const std::vector<std::string>& paths);
/// The cases of conformance/cases, which are built into the binary.
[[nodiscard]] std::vector<scripted_case> builtin_cases();

/// The scenarios of a test script, each to run the machine `top` among the documents `machines`.
[[nodiscard]] std::vector<scripted_case> parse_scenarios(std::string_view text, const std::string& path,
                                                         const std::string& top, const value_map& machines);
[[nodiscard]] std::vector<scripted_case> load_scenarios(const std::string& path, const std::string& top,
                                                        const value_map& machines);

}  // namespace mkfan
