#pragma once

#include <string>

#include "runtime/schema/schema.hpp"

namespace mkfan {

/// The file of `--schema`. Throws `input_error`.
[[nodiscard]] json_schema read_schema(const std::string& path);

}  // namespace mkfan
