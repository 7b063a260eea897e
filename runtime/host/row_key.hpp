#pragma once

#include "runtime/value/list.hpp"

namespace mkfan {

/// The same for two values that a person would call equal. A table's cells are text and a model's JSON is
/// loose, so 5, 5.0 and "5" are one, as are true and "true". The order of a map's keys does not count.
[[nodiscard]] std::string row_key(const value& content, chunk_source& chunks);

}  // namespace mkfan
