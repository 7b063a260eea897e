#pragma once

#include <string>

#include "runtime/interpreter/program.hpp"

namespace mkfan {

struct stand_in {
  std::string text;
  bool is_fanned_out = false;  ///< Whether it holds a list that an `over` may read.
};

/// A reply of about `bytes` that `state` can parse. JSON gets the members that the program's placeholders
/// ask of it, with `list_items` in each list.
[[nodiscard]] stand_in stand_in_reply(const program& code, const machine& owner, const machine_state& state,
                                      std::size_t bytes, std::size_t list_items);

}  // namespace mkfan
