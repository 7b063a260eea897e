#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "workers/tools/attempt.hpp"

/// What the built-in tools share: how they read their input, and the JSON that they answer with.
namespace mkfan {

/// Fails the call, where an observation would pass for the data that was asked for.
class tool_failure : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A request that a built-in tool turns down. The machine reads the reason in the observation's `error`.
class tool_refusal : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

struct observation {
  std::string_view tool;
  bool stub = false;  ///< Nothing real stands behind the tool.
  std::string error;
  bool retryable = false;
  value_map fields;
};

[[nodiscard]] std::string to_json(const observation& seen);

/// A field of the input as trimmed text. Null is empty, and what is no string is spelled as JSON.
[[nodiscard]] std::string input_text(const value& field, chunk_source& chunks = no_chunks());
/// A whole number, also one that a template made text of. Absent, empty or zero gives `fallback`.
/// @throws tool_refusal for anything else.
[[nodiscard]] std::int64_t input_number(const value& input, std::string_view name, std::int64_t fallback);
/// "true", "yes", "on" or "1", in any case.
[[nodiscard]] bool says_yes(std::string_view text);

/// The two tools that are only names until an operator binds them.
[[nodiscard]] call_result unbound_search_kb(const tool_attempt& attempt);
[[nodiscard]] call_result unbound_send_reply(const tool_attempt& attempt);

}  // namespace mkfan
