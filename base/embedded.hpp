#pragma once

#include <string_view>
#include <vector>

namespace mkfan {

/// A file that the build put into the binary: see cmake/embed.cmake.
struct embedded_file {
  std::string_view name;  ///< Its path below the embedded folder.
  std::string_view content;
};

/// Sorted by name.
using embedded_files = std::vector<embedded_file>;

}  // namespace mkfan
