#pragma once

#include "client/estimate/demand.hpp"
#include "runtime/interpreter/calls.hpp"
#include "runtime/value/list.hpp"

namespace mkfan {

/// The most items that are assumed of a list which a model writes, and the most groups of its labels.
inline constexpr std::size_t most_list_items = 20;

/// The least or the most that a list tool could give for rows that no model has written yet. It reads only a
/// few of them.
[[nodiscard]] value stand_in_list(const tool_call& call, bound end, chunk_source& chunks);

}  // namespace mkfan
