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

  [[nodiscard]] bool holds(guard which) const { return rules.holds(which, in_force); }
  [[nodiscard]] bool cuts_values() const {
    return !holds(guard::whole_values) || rules.on_overflow == overflow_policy::clip;
  }
  [[nodiscard]] bool charges_rejections() const {
    return in_force >= edition::strict && !rules.free_rejections;
  }
  [[nodiscard]] bool checks_fields() const { return holds(guard::known_fields) && !rules.dry_run; }
};

}  // namespace mkfan
