#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tl/expected.hpp>

#include "base/time.hpp"

/// Numbers as users type them. Both ends of a range count, and `most` may be infinite.
/// An error is what was wanted instead, such as "a whole number from 1 to 5".
namespace mkfan {

[[nodiscard]] tl::expected<double, std::string> parse_number(std::string_view text, double least,
                                                             double most);

/// `type_most` is what the target can hold. It is named only to someone who passes it.
[[nodiscard]] tl::expected<std::int64_t, std::string> parse_integer(std::string_view text, double least,
                                                                    double most, std::uint64_t type_most);

/// `90m`, `12h`, `30d`, or `0`.
[[nodiscard]] tl::expected<duration, std::string> parse_duration(std::string_view text);

}  // namespace mkfan
