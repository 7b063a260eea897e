#pragma once

#include <optional>
#include <string_view>

#include "runtime/interpreter/calls.hpp"
#include "runtime/value/list.hpp"

/// The hooks and tools that every host of the language knows by name.
namespace mkfan {

[[nodiscard]] bool is_builtin_hook(std::string_view name);

/// For `eq` or `neq`: its dotted key, if that starts at a value which lacks the rest.
[[nodiscard]] std::optional<std::string_view> missing_key_of_hook(std::string_view name,
                                                                  const value_map& context);

/// The verdict of a built-in hook; nothing when `call` names none. It reads a chunk only when
/// `eq` or `neq` names a chunked list.
[[nodiscard]] std::optional<bool> builtin_hook(const hook_call& call, chunk_source& chunks = no_chunks());

/// Whether an observation is an error, as the built-in tools word one.
[[nodiscard]] bool reports_error(std::string_view tool, std::string_view observation);

/// Whether the language itself classes the tool as read-only. A host may class more tools that way.
[[nodiscard]] bool is_read_only_tool(std::string_view name);

}  // namespace mkfan
