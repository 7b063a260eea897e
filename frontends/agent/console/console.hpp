#pragma once

#include "client/options/run_options.hpp"
#include "client/store/store_options.hpp"
#include "frontends/terminal/terminal.hpp"

namespace mkfan {

struct console_options {
  std::string agent;  ///< Empty for the built-in one.
  bool continues = false;
  run_options runs;  ///< For the agent's runs, and for each that it starts.
  store_options store;
};

/// Holds a conversation until the user leaves. @throws input_error before the first prompt.
void run_console(const console_options& options, terminal& term);

}  // namespace mkfan
