#pragma once

#include "frontends/agent/console/conversation.hpp"
#include "frontends/agent/console/dialogue.hpp"
#include "frontends/agent/shared/machine_tools.hpp"

namespace mkfan {

/// The tools that the console gives its agent: `list_machines`, `describe_machine`, `check_machine` and
/// `run_machine`. Each answers with bounded JSON, in which a refusal is an `error` for the agent to read.
struct agent_tools {
  const run_options& options;
  const run_store& store;
  const file_tools& workspace;
  dialogue& user;
  std::optional<machine_draft>& draft;

  /// Nothing for another tool.
  [[nodiscard]] std::optional<std::string> operator()(const tool_call& call, chunk_source& chunks) const;

private:
  /// The draft hides a machine of the same name.
  [[nodiscard]] machine_choice choose(const value& input) const;
  [[nodiscard]] value_map check(const value& input) const;
  [[nodiscard]] value_map run(const value& input) const;
};

/// Tells the user how a run has ended, and what it cost.
void show_ending(run_reader& reader, dialogue& user);

}  // namespace mkfan
