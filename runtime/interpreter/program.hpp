#pragma once

#include <memory>
#include <set>

#include "runtime/interpreter/rules.hpp"
#include "runtime/machine/machine.hpp"
#include "runtime/schema/schema.hpp"

namespace mkfan {

using key_set = std::set<std::string, std::less<>>;

/// All that a run executes. Immutable, and shared by every branch on a node.
struct program {
  machine_set machines;
  key_set read_only_tools;
  std::map<std::pair<std::string, std::string>, json_schema> schemas;  ///< By machine and state.

  [[nodiscard]] const machine* find_machine(std::string_view name) const;
  [[nodiscard]] const json_schema* find_schema(const machine& owner, const machine_state& state) const;
  /// Whether the machine has a tool state, itself or through its calls.
  [[nodiscard]] bool reaches_tool(const std::string& machine_name) const;
};

/// Stored content by hash. Like chunks, a program that is not at hand throws `missing_chunk`.
class content_source : public chunk_source {
public:
  [[nodiscard]] virtual std::shared_ptr<const program> load_program(const std::string& hash) = 0;
};

}  // namespace mkfan
