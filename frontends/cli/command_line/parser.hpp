#pragma once

#include <string>
#include <vector>

#include "frontends/cli/command_line/command.hpp"

namespace mkfan {

/// What a command line asks for: to print `text` (help or the version), or else to run `chosen`.
struct invocation {
  const command* chosen = nullptr;
  std::string text;
};

/// Stores `arguments` through the options of `global` and of the command that they name.
/// Throws `input_error` for bad usage.
[[nodiscard]] invocation parse_arguments(const std::vector<command>& commands, const option_list& global,
                                         std::vector<std::string> arguments);

}  // namespace mkfan
