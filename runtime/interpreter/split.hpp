#pragma once

#include "runtime/interpreter/prompt.hpp"

namespace mkfan {

/// A text or a list, and the dotted path at which a prompt shows it.
struct long_value {
  std::string path;
  value content;
};

/// The longest part of its row that the prompt shows, if that has over `split_chars` and can be cut. In a
/// callee, the row is whatever a fan-out passes on of its item. What all rows share is never split.
[[nodiscard]] std::optional<long_value> find_split(const state_site& site, const scope& names);

}  // namespace mkfan
