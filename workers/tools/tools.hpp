#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/advice.hpp"
#include "runtime/interpreter/rules.hpp"
#include "workers/backend.hpp"

namespace mkfan {

struct runtime_config;

/// What the operator of this process allows on its command line. A submitted run has no say in it.
struct tool_grants {
  std::string workspace;     ///< `--workspace`. Empty leaves it to the config, and then the current folder.
  bool allow_write = false;  ///< `--allow-write`. False leaves it to the config.
  guard_set guards;          ///< The run's, in a process that serves only one.
};

/// What is known of a tool or a hook without running it.
struct tool_traits {
  bool read_only = false;     ///< Always true of a hook.
  bool idempotent = false;    ///< Safe to run again after an unknown outcome. True of whatever is read-only.
  bool gives_value = false;   ///< And not text.
  bool is_list_tool = false;  ///< And not a binding that has the name of one.
  std::string backend;        ///< For people: "built in", "command ./geocode", "unbound".
  std::string problem;  ///< Why its calls will fail, such as a missing program. Empty when none is seen.
  /// For a built-in that can only answer with an error, unless the config asks for that: how to make it work.
  advice setup;
};

/// The built-in and the bound tools and hooks of one process.
///
/// A result is `ok`, `failed` or `transient`. The last is given only where sending the call again is
/// safe: it never began, or the tool is idempotent. An unknown name is `failed`.
/// Calls beyond a binding's `concurrency` wait their turn, and its timeout starts with the turn.
class tool_host : public tool_backend {
public:
  /// Nothing for a name that is neither built in nor bound.
  [[nodiscard]] virtual std::optional<tool_traits> tool(std::string_view name) const = 0;
  [[nodiscard]] virtual std::optional<tool_traits> hook(std::string_view name) const = 0;

  /// Built in and bound, sorted.
  [[nodiscard]] virtual std::vector<std::string> tool_names() const = 0;
  /// Only the bound ones, sorted: the built-in `eq:KEY:VALUE` cannot be listed.
  [[nodiscard]] virtual std::vector<std::string> bound_hook_names() const = 0;
};

/// Starts no thread, process or connection before the first call.
/// @throws input_error for a mistake in the config's `bindings` or `tools`, or a workspace that is no folder.
[[nodiscard]] std::shared_ptr<tool_host> make_tool_backend(const runtime_config& config,
                                                           const tool_grants& grants);

}  // namespace mkfan
