#pragma once

#include <optional>
#include <string>

namespace mkfan {

/// Short text that changes with a file's content, and not with its name or dates. Nothing unless the path
/// leads to a regular file that can be read.
[[nodiscard]] std::optional<std::string> fingerprint(const std::string& path);

}  // namespace mkfan
