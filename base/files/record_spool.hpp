#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "base/files/temporary_file.hpp"

namespace mkfan {

/// Records of any bytes in a temporary file. Add them all, and then read.
class record_spool {
public:
  /// Returns where the record starts.
  std::uint64_t add(std::string_view bytes) {
    const auto length = std::bit_cast<prefix>(std::uint64_t{bytes.size()});
    file_.append({length.data(), length.size()});
    file_.append(bytes);
    return std::exchange(end_, end_ + length.size() + bytes.size());
  }

  /// Reads the record at `offset`, and moves that on to the next.
  [[nodiscard]] std::string read(std::uint64_t& offset) {
    std::FILE* stream = file_.from(offset);
    prefix length{};
    fill(length.data(), length.size(), stream);
    std::string bytes(std::bit_cast<std::uint64_t>(length), '\0');
    fill(bytes.data(), bytes.size(), stream);
    offset += length.size() + bytes.size();
    return bytes;
  }

  [[nodiscard]] std::uint64_t end() const { return end_; }

private:
  using prefix = std::array<char, sizeof(std::uint64_t)>;

  static void fill(char* target, std::size_t count, std::FILE* stream) {
    if (std::fread(target, 1, count, stream) != count) {
      throw std::system_error{EIO, std::generic_category(), "cannot read a temporary file"};
    }
  }

  temporary_file file_;
  std::uint64_t end_ = 0;
};

}  // namespace mkfan
