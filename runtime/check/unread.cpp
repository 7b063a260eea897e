#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "runtime/check/passes.hpp"

namespace mkfan {

bool ignores_item(const machine_state& state) {
  const std::vector<const placeholder*> reads = state.reads();
  return state.over && std::none_of(reads.begin(), reads.end(), [](const placeholder* each) {
           return each->root() == "item" || each->root() == "index";
         });
}

std::string compared_key(const gate& each) {
  const std::vector<std::string> parts = split(each.hook, ':');
  const bool compares =
      each.kind == gate_kind::hook && parts.size() > 2 && (parts[0] == "eq" || parts[0] == "neq");
  return compares ? parts[1] : "";
}

std::set<std::string> names_read(const machine& subject) {
  std::set<std::string> names{subject.result};
  for (const machine_state& state : subject.states) {
    for (const placeholder* each : state.reads()) {
      names.insert(each->root());
    }
    if (state.over && !state.over->placeholders.empty()) {
      names.insert(state.over->placeholders.front().root());
    }
    for (const gate& each : state.gates) {
      names.insert(split(compared_key(each), '.').front());
    }
  }
  names.erase("");
  return names;
}

void check_items_read(findings& found, const machine& subject) {
  for (const machine_state& state : subject.states) {
    if (ignores_item(state)) {
      found.at_key(
          path_of(state) / "over", severity::warning, "unread-item",
          fmt::format("state '{}' reads neither 'item' nor 'index', so no branch sees its row", state.name),
          fmt::format("put {{{{item}}}} or one of its fields into the {}",
                      state.kind == state_kind::generative ? "prompt" : "input"));
    }
  }
}

void lint_outputs(findings& found, const machine& subject) {
  const std::set<std::string> read = names_read(subject);
  for (const machine_state& state : subject.states) {
    // A judge or a hook reads the output, and at END it may be the machine's result.
    const bool gate_reads = std::any_of(state.gates.begin(), state.gates.end(), [](const gate& each) {
      return each.kind != gate_kind::otherwise || each.to == end_state;
    });
    if (!gate_reads && !state.gates.empty() && !state.output.empty() && !read.contains(state.output)) {
      found.at_value(
          path_of(state) / "output", severity::warning, "unread-output",
          fmt::format("nothing reads the output '{}'", state.output),
          fmt::format("use {{{{{}}}}} in a later state, or name it as the 'result'", state.output));
    }
  }
}

}  // namespace mkfan
