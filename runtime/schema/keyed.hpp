#pragma once

#include <cstddef>

#include "runtime/value/value.hpp"

namespace mkfan {

/// The schema of an object that has the keys "1" to `rows` and no other, each for a value that fits
/// `row_schema`. That is `$defs/row`, and all that it refers to is beside it. Null stands for any value.
[[nodiscard]] value keyed_schema(const value& row_schema, std::size_t rows);

}  // namespace mkfan
