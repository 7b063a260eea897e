#pragma once

#include <string>

#include "runtime/schema/fault.hpp"
#include "runtime/schema/rule.hpp"

namespace mkfan::schema {

/// `found` in words for a model: where, and what is allowed there.
/// The words go into a repair's prompt, which is part of a stored request's identity. Keep them as they are.
[[nodiscard]] std::string explain(const rule_set& rules, const fault& found);

}  // namespace mkfan::schema
