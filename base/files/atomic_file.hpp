#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace mkfan {

/// A file that appears whole or not at all, through a crash too. Until `commit`, whatever was at the
/// path is untouched. Every failure throws a `std::system_error` that names the path.
class atomic_file {
public:
  /// The umask applies to `mode`, and a file that is replaced does not become readable by more people.
  /// A symbolic link is followed.
  explicit atomic_file(std::string path, mode_t mode = 0666);
  atomic_file(const atomic_file&) = delete;
  atomic_file& operator=(const atomic_file&) = delete;
  /// Discards what was not committed.
  ~atomic_file();

  /// Buffered, so small pieces are cheap.
  void write(std::string_view bytes);
  void commit();

private:
  void flush();
  void check(bool succeeded) const;

  std::string path_;
  std::string target_;  ///< `path_` with links resolved.
  std::string temporary_;
  std::string buffer_;
  int descriptor_ = -1;
};

/// Writes `bytes` as an `atomic_file`.
void write_atomically(const std::string& path, std::string_view bytes, mode_t mode = 0666);

}  // namespace mkfan
