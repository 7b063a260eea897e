#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontends/cli/command_line/command.hpp"

namespace mkfan {

inline constexpr std::string_view program_summary =
    "Run mklang machines over large lists, on one computer or a cluster";

[[nodiscard]] std::string_view program_version();

/// What every command accepts, before or after its name.
struct global_arguments {
  std::string format = "auto";
  std::string color = "auto";
  std::string log_level;  ///< Empty for the command's own default.
  std::string log_format = "text";
  bool events = false;
};

[[nodiscard]] option_list global_options(global_arguments& target);

/// Runs the command that `arguments` name, and turns whatever it throws into a message and an exit code.
[[nodiscard]] exit_code run_program(const std::vector<command>& commands,
                                    const std::vector<std::string>& arguments, std::FILE* out = stdout,
                                    std::FILE* err = stderr);

}  // namespace mkfan
