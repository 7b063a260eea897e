#pragma once

#include "runtime/schema/fault.hpp"
#include "runtime/schema/rule.hpp"

/// The checks that need no subschema. They throw `undecided`.
namespace mkfan::schema {

/// The type of any value, and all that `by` asks of a number or a text.
[[nodiscard]] fault_ptr check_scalar(const rule& by, const value& content);
[[nodiscard]] fault_ptr check_count(breach kind, const rule& by, const value& content, count_range allowed,
                                    std::size_t count);
[[nodiscard]] bool matches(const pattern& wanted, const std::string& text);

}  // namespace mkfan::schema
