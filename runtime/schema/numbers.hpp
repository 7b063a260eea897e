#pragma once

#include <string>

#include "runtime/value/value.hpp"

/// JSON's numbers, which are decimals of any size: 0.3 is three times 0.1, and 1 equals 1.0.
/// A float counts as the shortest decimal that reads back as it.
namespace mkfan::schema {

/// False for NaN and the infinities too. The functions below take only what this is true of.
[[nodiscard]] bool is_number(const value& content);
[[nodiscard]] bool is_whole(const value& number);
/// Negative when `a` is the smaller, zero when they are equal.
[[nodiscard]] int compare(const value& a, const value& b);
/// @pre `step` is not zero.
[[nodiscard]] bool is_multiple(const value& number, const value& step);
/// The same text for equal numbers, and for no others.
[[nodiscard]] std::string exact_text(const value& number);

}  // namespace mkfan::schema
