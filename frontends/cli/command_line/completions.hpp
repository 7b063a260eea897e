#pragma once

#include <string>
#include <vector>

#include "frontends/cli/command_line/command.hpp"

/// Scripts that complete commands, options, choices and paths. None of them runs mkfan.
namespace mkfan {

[[nodiscard]] std::string bash_completions(const std::vector<command>& commands, const option_list& global);
[[nodiscard]] std::string zsh_completions(const std::vector<command>& commands, const option_list& global);
[[nodiscard]] std::string fish_completions(const std::vector<command>& commands, const option_list& global);

}  // namespace mkfan
