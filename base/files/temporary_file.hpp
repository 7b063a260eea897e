#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

namespace mkfan {

/// A file in `TMPDIR` that has no name, so that even a killed process leaves nothing behind. Writes go to
/// its end, wherever it has been read. What fails throws `std::system_error`.
class temporary_file {
public:
  temporary_file() {
    std::string path = folder_ + "/mkfan-XXXXXX";
    const int fd = mkostemp(path.data(), O_CLOEXEC | O_APPEND);
    require(fd >= 0);
    unlink(path.c_str());
    stream_.reset(fdopen(fd, "a+"));
    require(stream_ != nullptr);
  }

  void append(std::string_view bytes) {
    require(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) == bytes.size());
  }

  /// The stream, to be read from `offset` on.
  std::FILE* from(std::uint64_t offset) {
    require(fseeko(stream_.get(), static_cast<off_t>(offset), SEEK_SET) == 0);
    return stream_.get();
  }

  /// Call it between a read and a write, as C asks.
  std::uint64_t seek_end() {
    require(fseeko(stream_.get(), 0, SEEK_END) == 0);
    return static_cast<std::uint64_t>(ftello(stream_.get()));
  }

  /// The next line, with its line break if it has one. Empty at the end. It lasts until the next call.
  std::string_view read_line() {
    char* buffer = line_.release();
    const ssize_t length = getline(&buffer, &line_capacity_, stream_.get());
    line_.reset(buffer);
    require(length >= 0 || std::feof(stream_.get()) != 0);
    return length < 0 ? std::string_view{} : std::string_view{buffer, static_cast<std::size_t>(length)};
  }

private:
  /// `temp_directory_path` would refuse a folder that is not there without naming it.
  static std::string folder() {
    const char* named = std::getenv("TMPDIR");
    return named != nullptr && *named != '\0' ? named : "/tmp";
  }

  void require(bool has_worked) const {
    if (!has_worked) {
      throw std::system_error{errno, std::generic_category(),
                              "cannot use a temporary file in " + folder_ + " (TMPDIR)"};
    }
  }

  std::string folder_ = folder();
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, std::fclose};
  std::unique_ptr<char, void (*)(void*)> line_{nullptr, std::free};
  std::size_t line_capacity_ = 0;
};

}  // namespace mkfan
