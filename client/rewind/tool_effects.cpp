#include "client/rewind/tool_effects.hpp"

#include "client/inspect/task_replay.hpp"

namespace mkfan {
namespace {

/// Spares a walk through a million branches that cannot have run one.
bool may_have_effect(const program& code, const plan& shared) {
  const machine_state* state = code.find_machine(shared.machine)->find_state(shared.state);
  return state->kind == state_kind::tool
             ? !code.read_only_tools.contains(state->target)
             : state->kind == state_kind::call && code.reaches_tool(state->target);
}

std::string effectful_tool_in(group_view group, run_reader& reader) {
  const std::shared_ptr<const plan> shared = reader.content().load_plan(group.header().plan());
  if (!may_have_effect(*reader.content().load_program(shared->rules.program), *shared)) {
    return {};
  }
  for (std::uint64_t index = 0; index < group.header().width(); ++index) {
    if (std::string tool = effectful_tool_from(reader.task(group, index), 0, reader); !tool.empty()) {
      return tool;
    }
  }
  return {};
}

}  // namespace

std::string effectful_tool_from(const task_record& record, std::size_t first, run_reader& reader) {
  const auto& answers = record.past.history().answers();
  const auto count = static_cast<std::size_t>(answers.size());
  const pb::Needs& needs = reader.head().needs();
  if (first > count || needs.tools_size() == needs.read_only_tools_size()) {
    return {};
  }
  const task_replay replayed{record, reader.content()};
  for (const auto& [asked, position] : replayed.calls()) {
    const auto* tool = std::get_if<tool_request>(&asked.what);
    if (static_cast<std::size_t>(position) >= first && tool != nullptr && tool->effectful &&
        answers[position].call().status() == pb::Call::OK) {
      return tool->call.name;
    }
  }
  for (auto answer = answers.begin() + static_cast<int>(first); answer != answers.end(); ++answer) {
    if (std::string tool =
            answer->has_group() ? effectful_tool_in({answer->group(), reader.content()}, reader) : "";
        !tool.empty()) {
      return tool;
    }
  }
  const open_group* open = reader.state().find(record.past.child());
  return open != nullptr && first < count ? effectful_tool_in({*open, reader.content()}, reader) : "";
}

}  // namespace mkfan
