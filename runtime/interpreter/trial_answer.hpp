#pragma once

#include "runtime/interpreter/requests.hpp"

namespace mkfan {

/// What a row of a trial leaves as its result, for the groups after it.
struct trial_answer {
  std::optional<outcome> reply;  ///< Nothing if the row failed.
  token_usage usage;
  std::optional<double> confidence;
  bool is_dear = false;  ///< It is from the state's own tier, asked singly.
};

[[nodiscard]] value to_value(const trial_answer& answer);
[[nodiscard]] trial_answer read_trial_answer(const value& result);

/// The part of an output that must agree. Null if it has none, which agrees with nothing.
[[nodiscard]] value compared_part(const value& output, const std::string& field);

}  // namespace mkfan
