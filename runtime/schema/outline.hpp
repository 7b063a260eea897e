#pragma once

#include <vector>

#include "runtime/schema/rule.hpp"

namespace mkfan::schema {

/// A rule as a schema that a model can read by itself: without notes, and with references written out.
/// The ellipsis stands for a rule inside itself, and for parts far beyond what a message shows.
[[nodiscard]] value outline(const rule_set& rules, const rule& shown);
[[nodiscard]] value_list outline(const rule_set& rules, const std::vector<const rule*>& shown);

}  // namespace mkfan::schema
