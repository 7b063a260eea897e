#pragma once

#include <cstdlib>
#include <string>

namespace mkfan {

/// A variable of this process's environment. One that is not set reads as empty.
[[nodiscard]] inline std::string process_variable(const std::string& name) {
  const char* text = std::getenv(name.c_str());
  return text != nullptr ? text : "";
}

}  // namespace mkfan
