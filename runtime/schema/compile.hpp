#pragma once

#include <string>

#include "runtime/schema/rule.hpp"

namespace mkfan::schema {

/// The rules of `document`. A definition that nothing refers to is not read.
/// Throws `input_error`, placed at `file`, for what is malformed or would not be enforced.
[[nodiscard]] rule_set compile(const value& document, const std::string& file);

}  // namespace mkfan::schema
