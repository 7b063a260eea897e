#pragma once

#include "client/estimate/stand_in_model.hpp"

namespace mkfan {

/// How many states of one machine a route is followed for.
inline constexpr std::int64_t most_turns = 300;

struct walk_result {
  demand total;
  std::string halt;                          ///< Empty when some route finishes; otherwise why one did not.
  std::string endless_machine;               ///< One that was still going after `most_turns`.
  std::set<const pilot_fan_out*> scaled_up;  ///< Of the request.
  model_notes notes;
};

/// Follows every choice that a judge or a hook could make, with the shortest or the longest replies, and
/// keeps the least or the most that any route takes.
[[nodiscard]] walk_result walk_routes(const estimate_request& asked, bound end, list_memo& lists);

}  // namespace mkfan
