#pragma once

#include <cstddef>
#include <string>

#include "runtime/value/attachments.hpp"
#include "runtime/value/list.hpp"

namespace mkfan {

/// The language's cut for a formatted value, in code points.
inline constexpr std::size_t default_value_chars = 20'000;

struct formatted {
  std::string text;
  bool cut = false;
};

/// A value as a prompt shows it: text as it is, a list as numbered lines, anything else as JSON.
/// Reads no more of a chunked list than fits in `max_chars`; 0 means no cut.
[[nodiscard]] formatted format_value(const value& content, chunk_source& chunks,
                                     std::size_t max_chars = default_value_chars,
                                     attachments* attached = nullptr);

}  // namespace mkfan
