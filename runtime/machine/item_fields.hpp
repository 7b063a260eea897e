#pragma once

#include <string>
#include <vector>

#include "runtime/machine/machine.hpp"

namespace mkfan {

/// A part of a row that a placeholder reads.
struct row_field {
  std::vector<std::string> keys;  ///< From the row down; none for the row itself.
  std::string written;            ///< The placeholder's path, which in a callee has another root.

  /// Null when the row lacks it.
  [[nodiscard]] const value& in(const value& row) const;
};

/// What the branches of an `over` state read of their items, in the machines that they call too.
[[nodiscard]] std::vector<row_field> row_fields(const machine_set& machines, const machine_state& state);

/// What a run reads from the rows of one input list.
struct item_fields {
  /// For `read_options::item_keys`.
  std::vector<std::string> keys;
  /// For `placeholder_check`: the fields of the states that are sure to fan out over the list.
  std::vector<row_field> certain;
};

/// Follows the list at the context path `list` of `top` through every call that passes it whole. Pure.
[[nodiscard]] item_fields find_item_fields(const machine_set& machines, const machine& top,
                                           const std::string& list);

}  // namespace mkfan
