#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "runtime/check/passes.hpp"
#include "runtime/check/state_reads.hpp"

namespace mkfan {
namespace {

/// A key that `callee` does not know, given in place of one that it reads.
struct misnamed_input {
  std::string given;
  std::string meant;
};

/// A judge or a bound hook may read any key, so an unknown one is a slip only beside a key that was left out.
std::vector<misnamed_input> find_misnamed(const findings& found, const machine& callee,
                                          const machine_inputs& inputs) {
  const std::set<std::string> read = names_read(callee);
  std::vector<std::string> left_out;
  for (const auto& [key, declared] : callee.context) {
    if (read.contains(key) && !inputs.given.contains(key) && !(inputs.from_host && declared.truthy())) {
      left_out.push_back(key);
    }
  }
  const auto empty = std::find_if(left_out.begin(), left_out.end(), [&](const std::string& key) {
    return !callee.context[key].truthy() && key != callee.result && key != "today" && key != "now";
  });
  const bool gets_nothing = !inputs.from_host && empty != left_out.end() &&
                            std::none_of(inputs.given.begin(), inputs.given.end(),
                                         [&](const auto& entry) { return read.contains(entry.first); });
  std::vector<misnamed_input> slips;
  for (const auto& entry : inputs.given) {
    if (!read.contains(entry.first) && !callee.context.contains(entry.first)) {
      if (const auto near = found.nearest(entry.first, left_out); near || gets_nothing) {
        slips.push_back({entry.first, near ? *near : *empty});
      }
    }
  }
  return slips;
}

diagnostic as_finding(const misnamed_input& slip, const machine& callee) {
  return {.code = "unknown-input",
          .message = fmt::format("machine '{}' does not read the key '{}', and is given no '{}'", callee.name,
                                 slip.given, slip.meant),
          .remedy = fmt::format("did you mean '{}'? If not, declare '{}' under that machine's 'context'",
                                slip.meant, slip.given)};
}

machine_set build_machines(const std::vector<yaml_document>& documents) {
  machine_set machines;
  for (const yaml_document& each : documents) {
    machines.emplace(each.root["machine"].text(), build_machine(each.root));
  }
  return machines;
}

class data_checker {
public:
  data_checker(const std::vector<yaml_document>& documents, const std::set<std::string>& text_tools)
      : machines_{build_machines(documents)}, flow_{machines_, text_tools} {
    for (const yaml_document& each : documents) {
      found_.try_emplace(each.root["machine"].text(), each);
    }
  }

  /// Checks the top machine, and then each callee once for every state that calls it.
  void check_from(const std::string& top, const std::optional<value_map>& given) {
    machine_start first{&machines_.at(top), {.from_host = true}, "", given.has_value()};
    for (const auto& [key, content] : given.value_or(value_map{})) {
      first.inputs.given[key] = {{{content}}};
    }
    findings& found = found_.at(top);
    for (const misnamed_input& slip : find_misnamed(found, *first.owner, first.inputs)) {
      found.add(found.document().at_key({"context", slip.meant}, as_finding(slip, *first.owner)));
    }
    for (pending_.push_back(std::move(first)); !pending_.empty(); pending_.pop_front()) {
      for (const machine_state& state : pending_.front().owner->states) {
        if (flow_.can_run(state)) {
          check_state(pending_.front(), state);
        }
      }
    }
  }

  [[nodiscard]] std::vector<diagnostic> take(const std::string& machine_name) {
    return found_.at(machine_name).take();
  }

private:
  void check_state(const machine_start& start, const machine_state& state) {
    findings& found = found_.at(start.owner->name);
    machine_inputs passed = check_reads(found, flow_, start, state);
    const auto callee = machines_.find(state.target);
    if (state.kind != state_kind::call || callee == machines_.end() || !followed_.insert(&state).second) {
      return;
    }
    for (const misnamed_input& slip : find_misnamed(found, callee->second, passed)) {
      found.add(
          found.document().at_key(path_of(state) / "input" / slip.given, as_finding(slip, callee->second)));
    }
    pending_.push_back({&callee->second, std::move(passed),
                        fmt::format("state '{}' of '{}'", state.name, start.owner->name),
                        start.is_host_known});
  }

  machine_set machines_;
  data_flow flow_;
  std::map<std::string, findings> found_;
  std::deque<machine_start> pending_;
  std::set<const machine_state*> followed_;
};

}  // namespace

std::vector<diagnostic> check_data(const std::vector<yaml_document>& documents,
                                   const std::optional<value_map>& given,
                                   const std::set<std::string>& text_tools) {
  data_checker checker{documents, text_tools};
  checker.check_from(documents.front().root["machine"].text(), given);
  std::vector<diagnostic> all;
  std::set<std::string> seen;  // A slip in a callee is found once for each of its callers.
  for (const yaml_document& document : documents) {
    for (diagnostic& each : checker.take(document.root["machine"].text())) {
      if (seen.insert(to_string(each, {})).second) {
        all.push_back(std::move(each));
      }
    }
  }
  return all;
}

}  // namespace mkfan
