#pragma once

#include <string>

#include "runtime/value/value.hpp"

namespace mkfan::schema {

/// Whether JSON can write `content` as it stands: it holds no NaN, no infinity and no chunked list.
[[nodiscard]] bool is_plain_json(const value& content);

/// The same text for values that JSON Schema calls equal, and for no others.
/// @pre `is_plain_json(content)`
[[nodiscard]] std::string identity_of(const value& content);

}  // namespace mkfan::schema
