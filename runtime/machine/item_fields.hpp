#pragma once

#include <string>
#include <vector>

#include "runtime/machine/machine.hpp"

namespace mkfan {

/// What a run reads from the rows of one input list.
struct item_fields {
  /// For `read_options::item_keys`. A callee that is handed a whole row counts too.
  std::vector<std::string> keys;
  /// For `placeholder_check`: the `item.…` paths of the states that are sure to fan out over the list.
  std::vector<std::string> paths;
};

/// Follows the list at the context path `list` of `top` through every call that passes it whole. Pure.
[[nodiscard]] item_fields find_item_fields(const machine_set& machines, const machine& top,
                                           const std::string& list);

}  // namespace mkfan
