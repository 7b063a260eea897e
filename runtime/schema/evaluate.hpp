#pragma once

#include "runtime/schema/fault.hpp"
#include "runtime/schema/rule.hpp"

namespace mkfan::schema {

/// The first fault of `content` under `by`, one of `rules`. Faults come in reading order: a value's type,
/// then its parts, then its size, then what `enum`, `allOf` and the like ask of it as a whole.
/// No rule is applied twice to one value, so the work is at most their product. Throws `undecided`.
[[nodiscard]] fault_ptr evaluate(const rule_set& rules, const rule& by, const value& content);

}  // namespace mkfan::schema
