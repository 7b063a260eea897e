#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runtime/machine/machine.hpp"
#include "runtime/yaml/yaml.hpp"

/// What can be known of a machine without running it. Nothing here throws for a bad document: each
/// function gives all of its findings, in the order of the file.
namespace mkfan {

/// The machines that a `call` may name.
class machine_catalog {
public:
  virtual ~machine_catalog() = default;
  /// Null for an unknown name. The machine lives as long as the catalog.
  [[nodiscard]] virtual const machine* find(const std::string& name) = 0;
  /// Asked for only to suggest a name, so it may be slow.
  [[nodiscard]] virtual std::vector<std::string> names() = 0;
};

struct check_options {
  bool strict = false;  ///< An unknown language version is an error.
  bool lint = false;    ///< Also look for what is legal but probably unintended.
};

[[nodiscard]] std::vector<diagnostic> check_machine(const yaml_document& document, machine_catalog& catalog,
                                                    check_options options);

/// Finds the prompts, inputs and hooks that would go without their data. The language runs them all the same,
/// so this stands apart from `check_machine`. `documents` are the top machine and then all that it can call.
/// `given` is what the host starts the run with; while that is unknown, what it could fix is a lint warning.
/// `text_tools` are known to give text. Any other may give a value, since its binding decides.
[[nodiscard]] std::vector<diagnostic> check_data(const std::vector<yaml_document>& documents,
                                                 const std::optional<value_map>& given,
                                                 const std::set<std::string>& text_tools = {});

/// Whether only `lint` reports this.
[[nodiscard]] bool is_lint_finding(const diagnostic& finding);
/// Whether this warns that a model may be sent something else than the author meant. It counts in a callee
/// too, and `lint --strict` fails on it.
[[nodiscard]] bool is_prompt_warning(const diagnostic& finding);

}  // namespace mkfan
