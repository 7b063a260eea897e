#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "runtime/interpreter/calls.hpp"
#include "runtime/value/list_store.hpp"

namespace mkfan {

/// One try at a tool or a hook.
struct tool_attempt {
  const value& input;  ///< A tool's input, or a hook's `{context, output}`.
  list_store& chunks;
  std::string idempotency_key;  ///< Safe in a header or a variable. Empty for a hook.
  std::stop_token abandoned;    ///< Once set, nobody waits for the result.
};

/// Blocks until the attempt has ended or is abandoned. Several threads may call it at once.
using tool_function = std::function<call_result(const tool_attempt&)>;

[[nodiscard]] inline call_result failed_call(std::string cause) {
  return {.status = call_status::failed, .text = std::move(cause)};
}

}  // namespace mkfan
