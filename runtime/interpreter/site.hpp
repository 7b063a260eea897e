#pragma once

#include "runtime/interpreter/program.hpp"

namespace mkfan {

/// A state of a program, with all that executing it draws on.
struct state_site {
  const program& code;
  const run_rules& rules;
  const machine& owner;
  const machine_state& state;
  chunk_source& chunks;
  edition in_force = edition::current;

  /// Whether mkfan's own rules hold for replies, values and rows, in place of the language's.
  [[nodiscard]] bool is_strict() const { return rules.guards && in_force >= edition::strict; }
  [[nodiscard]] bool cuts_values() const {
    return !is_strict() || rules.on_overflow == overflow_policy::clip;
  }
  [[nodiscard]] bool charges_rejections() const {
    return in_force >= edition::strict && !rules.free_rejections;
  }
  [[nodiscard]] bool checks_fields() const { return is_strict() && !rules.dry_run; }
};

}  // namespace mkfan
