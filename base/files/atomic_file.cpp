#include "base/files/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <random>
#include <system_error>

namespace mkfan {
namespace {

constexpr std::size_t buffer_bytes = 64U << 10;

std::string folder_of(const std::string& absolute_path) {
  return absolute_path.substr(0, absolute_path.rfind('/') + 1);
}

/// Makes a rename survive a power cut, on the file systems that can.
void sync_folder(const std::string& folder) {
  if (const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); descriptor >= 0) {
    fsync(descriptor);
    close(descriptor);
  }
}

}  // namespace

atomic_file::atomic_file(std::string path, mode_t mode)
    : path_{std::move(path)},
      target_{std::filesystem::weakly_canonical(std::filesystem::absolute(path_))},
      temporary_{folder_of(target_) + ".mkfan-" + std::to_string(std::random_device{}()) + ".tmp"} {
  if (struct stat existing{}; stat(target_.c_str(), &existing) == 0) {
    errno = S_ISDIR(existing.st_mode) ? EISDIR : ENOTSUP;
    check(S_ISREG(existing.st_mode));  // The rename would replace a device or a pipe, not write to it.
    mode &= existing.st_mode;
  } else {
    check(errno == ENOENT);
  }
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  check(descriptor_ >= 0);
}

atomic_file::~atomic_file() {
  close(descriptor_);
  unlink(temporary_.c_str());
}

void atomic_file::write(std::string_view bytes) {
  buffer_ += bytes;
  if (buffer_.size() >= buffer_bytes) {
    flush();
  }
}

void atomic_file::commit() {
  flush();
  check(fsync(descriptor_) == 0);
  check(rename(temporary_.c_str(), target_.c_str()) == 0);
  sync_folder(folder_of(target_));
}

void atomic_file::flush() {
  for (std::string_view rest = buffer_; !rest.empty();) {
    const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
    check(written >= 0 || errno == EINTR);
    rest.remove_prefix(written > 0 ? static_cast<std::size_t>(written) : 0);
  }
  buffer_.clear();
}

void atomic_file::check(bool succeeded) const {
  if (const int cause = errno; !succeeded) {
    throw std::system_error{cause, std::generic_category(), "cannot write " + path_};
  }
}

void write_atomically(const std::string& path, std::string_view bytes, mode_t mode) {
  atomic_file file{path, mode};
  file.write(bytes);
  file.commit();
}

}  // namespace mkfan
