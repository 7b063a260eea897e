#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "runtime/machine/machine.hpp"

/// What a name can hold when a state reads it, worked out from the machines alone. Pure.
namespace mkfan {

struct possible_value {
  /// A value of the same kind. Null stands for any value, and an empty list or map for one of any members.
  value sample;
  const machine_state* writer = nullptr;  ///< The state that produced it, if one did.
};

struct possible_values {
  std::vector<possible_value> all;  ///< Empty when nothing provides the name.
  bool host_may_set = false;        ///< The run's inputs have a say in it.

  [[nodiscard]] static possible_values anything() { return {.all = {possible_value{}}}; }
  /// What the maps among them hold under `key`.
  [[nodiscard]] possible_values member(const std::string& key) const;
  /// What the lists among them hold.
  [[nodiscard]] possible_values items() const;
  /// Of the maps among them.
  [[nodiscard]] std::vector<std::string> keys() const;
};

/// What a machine is started with, over its own `context`.
struct machine_inputs {
  std::map<std::string, possible_values> given;
  bool from_host = false;  ///< And not from a call state.
};

class data_flow {
public:
  /// `machines` must outlive this, and the other functions take only machines and states of it.
  data_flow(const machine_set& machines, std::set<std::string> text_tools);

  [[nodiscard]] bool can_run(const machine_state& state) const { return earlier_.contains(&state); }
  /// What `name` can hold when `state` is entered. @pre `can_run(state)`
  [[nodiscard]] possible_values before(const machine& owner, const machine_inputs& inputs,
                                       const machine_state& state, const std::string& name);
  /// The same when its gates are tried.
  [[nodiscard]] possible_values after(const machine& owner, const machine_inputs& inputs,
                                      const machine_state& state, const std::string& name);

private:
  /// Where a name's value can come from when a state is entered.
  struct definitions {
    std::set<const machine_state*> writers;
    bool start = false;
  };

  void trace_routes(const machine& owner);
  [[nodiscard]] const definitions& reaching(const machine& owner, const machine_state& state,
                                            const std::string& name);
  [[nodiscard]] std::vector<possible_value> output_of(const machine_state& state);
  [[nodiscard]] std::vector<possible_value> result_of(const std::string& machine_name);

  struct written_names {
    std::set<std::string> outputs;
    std::set<std::string> replies;  ///< The roots that a person's answer goes under.
  };

  const machine_set& machines_;
  std::set<std::string> text_tools_;
  /// For each state that can run, those that can come right before it.
  std::map<const machine_state*, std::vector<const machine_state*>> earlier_;
  std::map<const machine*, written_names> names_;
  std::map<std::pair<const machine_state*, std::string>, definitions> reaching_;
  std::map<std::string, std::vector<possible_value>> results_;
};

}  // namespace mkfan
