#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/value/value.hpp"

namespace mkfan::schema {

/// A value of the keyword `format`.
struct format {
  std::string name;
  value example;  ///< Null for a format that only describes, such as `password`.
  /// True for a value of a kind that the format is not about. Throws `undecided`.
  std::function<bool(const value&)> admits;
};

/// Null for a format that cannot be checked.
[[nodiscard]] const format* find_format(std::string_view name);
[[nodiscard]] std::vector<std::string> format_names();

}  // namespace mkfan::schema
