#pragma once

#include "client/store/store_options.hpp"
#include "frontends/terminal/exit_code.hpp"
#include "frontends/terminal/terminal.hpp"

namespace mkfan {

struct serve_arguments {
  std::string listen = "127.0.0.1:8080";
  store_options store;
};

/// Serves until a signal comes. The runs that it drives are then suspended.
[[nodiscard]] exit_code serve(const serve_arguments& args, terminal& term);

}  // namespace mkfan
