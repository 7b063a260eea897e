#pragma once

#include <cstddef>

#include "runtime/value/value.hpp"

namespace mkfan {

/// The schema of an object that has these keys and no other, each for a value that fits
/// `row_schema`. That is `$defs/row`, and all that it refers to is beside it. Null stands for any value.
[[nodiscard]] value keyed_schema(const value& row_schema, const std::vector<std::string>& keys);

}  // namespace mkfan
