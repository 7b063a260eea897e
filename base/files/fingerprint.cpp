#include "base/files/fingerprint.hpp"

#include <filesystem>
#include <fstream>

#include "base/hash.hpp"

namespace mkfan {

std::optional<std::string> fingerprint(const std::string& path) {
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) {
    return std::nullopt;
  }
  std::ifstream file{path, std::ios::binary};
  std::string block(64U << 10, '\0');
  std::string digest;
  while (file) {
    file.read(block.data(), std::ssize(block));
    const std::string_view bytes{block.data(), static_cast<std::size_t>(file.gcount())};
    digest = content_hash(digest.append(std::to_string(checksum(bytes))));
  }
  return file.eof() && !file.bad() ? std::optional{digest} : std::nullopt;
}

}  // namespace mkfan
