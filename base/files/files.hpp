#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/limits.hpp"

namespace mkfan {

/// The bytes of a machine, script or other document. A pipe will do.
/// @throws input_error when it cannot be read, or is larger than `most_bytes`.
[[nodiscard]] std::string read_document(const std::string& path,
                                        std::size_t most_bytes = limits::document_bytes);

/// The paths of the files directly in `folder` whose names end in one of `suffixes`, sorted, leaving out
/// hidden ones. Nothing for a folder that is not there.
[[nodiscard]] std::vector<std::string> files_in(const std::string& folder,
                                                const std::vector<std::string_view>& suffixes);

[[nodiscard]] bool is_folder(const std::string& path);

/// Absolute, with links resolved as far as the path exists. A path that cannot be followed stays as it is.
[[nodiscard]] std::string real_path(const std::string& path);

/// Whether `target` is `root` or lies in it, with no hidden part on the way. Both are real paths.
[[nodiscard]] bool is_visible_in(const std::string& root, const std::string& target);

}  // namespace mkfan
