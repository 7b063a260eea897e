#pragma once

#include <optional>
#include <string_view>

#include "runtime/value/value.hpp"

namespace mkfan {

/// A reply that came in pieces. mkfan never asks for that, but some gateways know no other way.
struct reply_stream {
  value_list events;        ///< Objects, up to the end or the first error.
  value error;              ///< The event that holds one, or null.
  bool says_done = false;   ///< It ends in OpenAI's `[DONE]`.
  bool is_damaged = false;  ///< A piece could not be read, so text may be missing.
};

/// Reads server-sent events or JSON lines. Nothing when `body` is neither.
[[nodiscard]] std::optional<reply_stream> read_stream(std::string_view body);

}  // namespace mkfan
