#include "runtime/check/data_flow.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace mkfan {
namespace {

/// As in `ticket: ""` or `ticket: {}`, which declare an input and say nothing of its form.
bool is_blank(const possible_value& each) {
  return !each.sample.truthy() && !each.sample.is_list();
}

possible_values at_start(const machine& owner, const machine_inputs& inputs, const std::string& name) {
  const auto given = inputs.given.find(name);
  possible_values start = given != inputs.given.end() ? given->second : possible_values{};
  start.host_may_set |= inputs.from_host;
  // A key of the declared map that the given one lacks is an optional field.
  if (const value* declared = owner.context.find(name);
      declared != nullptr && (start.all.empty() || !declared->entries().empty())) {
    start.all.push_back({*declared});
  }
  return start;
}

}  // namespace

possible_values possible_values::member(const std::string& key) const {
  possible_values found{.host_may_set = host_may_set};
  for (const possible_value& each : all) {
    if (is_blank(each) || each.sample.entries().contains(key)) {
      found.all.push_back({each.sample[key]});
    }
  }
  return found;
}

possible_values possible_values::items() const {
  possible_values found{.host_may_set = host_may_set};
  for (const auto& [sample, writer] : all) {
    if (sample.is_null() || (sample.is_list() && sample.items().empty())) {
      found.all.emplace_back();
    }
    for (const value& item : sample.items()) {
      found.all.push_back({item, writer});
    }
  }
  return found;
}

std::vector<std::string> possible_values::keys() const {
  std::set<std::string> found;
  for (const possible_value& each : all) {
    for (const auto& entry : each.sample.entries()) {
      found.insert(entry.first);
    }
  }
  return {found.begin(), found.end()};
}

data_flow::data_flow(const machine_set& machines, std::set<std::string> text_tools)
    : machines_{machines}, text_tools_{std::move(text_tools)} {
  for (const auto& entry : machines) {
    trace_routes(entry.second);
  }
}

void data_flow::trace_routes(const machine& owner) {
  written_names& names = names_[&owner];
  std::vector<const machine_state*> pending;
  const auto reach = [&](const std::string& name) {
    const machine_state* state = name != end_state ? owner.find_state(name) : nullptr;
    if (state != nullptr && earlier_.try_emplace(state).second) {
      pending.push_back(state);
    }
    return state;
  };
  for (reach(owner.entry); !pending.empty();) {
    const machine_state* state = pending.back();
    pending.pop_back();
    names.outputs.insert(state->output);
    for (const gate& each : state->gates) {
      if (const machine_state* next = reach(each.to)) {
        earlier_[next].push_back(state);
      }
      if (each.policy == gate_policy::escalate) {
        names.replies.insert(split(each.reply_to, '.').front());
      }
    }
  }
}

const data_flow::definitions& data_flow::reaching(const machine& owner, const machine_state& state,
                                                  const std::string& name) {
  definitions found;
  std::set<const machine_state*> seen{&state};
  for (std::vector<const machine_state*> pending{&state}; !pending.empty();) {
    const machine_state* each = pending.back();
    pending.pop_back();
    // Without this, a long chain of states that read one name would be walked once for each.
    if (const auto known = reaching_.find({each, name}); known != reaching_.end()) {
      found.writers.insert(known->second.writers.begin(), known->second.writers.end());
      found.start |= known->second.start;
      continue;
    }
    found.start |= each->name == owner.entry;
    for (const machine_state* earlier : earlier_.at(each)) {
      if (earlier->output == name) {
        found.writers.insert(earlier);
      }
      if ((earlier->output != name || earlier->accumulate) && seen.insert(earlier).second) {
        pending.push_back(earlier);
      }
    }
  }
  return reaching_.try_emplace({&state, name}, std::move(found)).first->second;
}

possible_values data_flow::before(const machine& owner, const machine_inputs& inputs,
                                  const machine_state& state, const std::string& name) {
  const written_names& names = names_.at(&owner);
  if (names.replies.contains(name)) {
    return possible_values::anything();
  }
  if (!names.outputs.contains(name)) {
    return at_start(owner, inputs, name);
  }
  const definitions& sources = reaching(owner, state, name);
  std::vector<possible_value> written;
  for (const machine_state* writer : sources.writers) {
    const std::vector<possible_value> output = output_of(*writer);
    written.insert(written.end(), output.begin(), output.end());
  }
  possible_values found = sources.start ? at_start(owner, inputs, name) : possible_values{};
  if (!written.empty() && !inputs.given.contains(name)) {
    std::erase_if(found.all, [](const possible_value& each) { return !each.sample.truthy(); });
  }
  found.all.insert(found.all.begin(), written.begin(), written.end());
  return found;
}

possible_values data_flow::after(const machine& owner, const machine_inputs& inputs,
                                 const machine_state& state, const std::string& name) {
  return state.output == name ? possible_values{output_of(state)} : before(owner, inputs, state, name);
}

std::vector<possible_value> data_flow::output_of(const machine_state& state) {
  std::vector<possible_value> output{{"text", &state}};
  if (state.kind == state_kind::call) {
    output = result_of(state.target);
  } else if (state.kind == state_kind::tool && !text_tools_.contains(state.target)) {
    output.front().sample = {};
  } else if (state.parse != parse_mode::none) {
    output.front().sample = state.parse == parse_mode::list ? value{value_list{}} : value{};
  }
  for (possible_value& each : output) {
    for (const bool makes_list : {state.fans_out(), state.accumulate}) {
      each.sample = makes_list ? value{value_list{each.sample}} : each.sample;
    }
  }
  return output;
}

std::vector<possible_value> data_flow::result_of(const std::string& machine_name) {
  const auto callee = machines_.find(machine_name);
  // While it is being worked out, a machine that calls itself gets the answer "anything".
  const auto [known, is_new] = results_.try_emplace(machine_name, possible_values::anything().all);
  if (!is_new || callee == machines_.end()) {
    return known->second;
  }
  const machine& owner = callee->second;
  const machine_inputs inputs{.given = {{owner.result, possible_values::anything()}}};
  std::vector<possible_value> result;
  for (const machine_state& state : owner.states) {
    const auto ends = [](const gate& each) { return each.to == end_state; };
    if (!can_run(state) || std::none_of(state.gates.begin(), state.gates.end(), ends)) {
      continue;
    }
    // With no `result`, a machine gives its last state's result and not the list that it was added to.
    const possible_values last =
        after(owner, inputs, state, owner.result.empty() ? state.output : owner.result);
    const possible_values given_back = owner.result.empty() && state.accumulate ? last.items() : last;
    for (const possible_value& each : given_back.all) {
      const auto same = [&](const possible_value& other) { return other.sample == each.sample; };
      if (std::none_of(result.begin(), result.end(), same)) {
        result.push_back(each);
      }
    }
  }
  if (!result.empty()) {
    known->second = std::move(result);
  }
  return known->second;
}

}  // namespace mkfan
