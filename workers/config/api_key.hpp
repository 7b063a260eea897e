#pragma once

#include <functional>
#include <optional>
#include <string>

namespace mkfan {

struct api_key {
  std::string text;
  std::string origin;  ///< For a message, as in "OPENAI_API_KEY in /project/.env".
};

/// Gives a provider's key as it is now, or nothing when none can be read. It reads small regular files at
/// most, and throws nothing.
using key_reader = std::function<std::optional<api_key>()>;

}  // namespace mkfan
