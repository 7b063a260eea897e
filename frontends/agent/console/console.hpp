#pragma once

#include "client/launch/stored_options.hpp"
#include "frontends/terminal/terminal.hpp"

namespace mkfan {

struct console_options {
  std::string agent;  ///< Empty for the built-in one.
  bool continues = false;
  run_flags flags;  ///< For the agent's runs, and for each that it starts.
};

/// Holds a conversation until the user leaves. @throws input_error before the first prompt.
void run_console(const console_options& options, terminal& term);

}  // namespace mkfan
