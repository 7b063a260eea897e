#pragma once

#include "runtime/value/value.hpp"

namespace mkfan {

/// `[from, to)` in bytes, for consecutive parts of `text` that have at most `limit` code points. Each ends at
/// the last paragraph end in its second half; or else at a sentence end, a line end or a blank.
/// @pre `limit > 0`
[[nodiscard]] value_list cut_text(std::string_view text, std::size_t limit);

}  // namespace mkfan
