#include "wire/local/run_lock.hpp"

#include <fcntl.h>

#include <cerrno>

#include "base/hash.hpp"

namespace mkfan {
namespace {

std::string lock_path(const std::string& state_dir) {
  return state_dir + "/runs.lock";
}

/// Each run locks one byte of one empty file, so there is nothing to clean up after it. These are
/// open-file-description locks: they last as those of flock(2) do, and can be seen without being taken.
struct flock byte_of(const std::string& run) {
  return {
      .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(checksum(run) >> 2), .l_len = 1};
}

}  // namespace

std::optional<run_lock> try_lock_run(const std::string& state_dir, const std::string& run) {
  make_private_folders(state_dir);
  auto file = open_file(lock_path(state_dir), O_RDWR | O_CREAT);
  auto byte = byte_of(run);
  if (::fcntl(file.get(), F_OFD_SETLK, &byte) == 0) {
    return run_lock{std::move(file)};
  }
  if (errno != EAGAIN && errno != EACCES) {
    throw_file_error("lock", lock_path(state_dir));
  }
  return std::nullopt;
}

bool is_run_locked(const std::string& state_dir, const std::string& run) {
  const auto file = open_file(lock_path(state_dir), O_RDONLY);
  if (!file) {
    return false;
  }
  auto byte = byte_of(run);
  if (::fcntl(file.get(), F_OFD_GETLK, &byte) != 0) {
    throw_file_error("read the locks on", lock_path(state_dir));
  }
  return byte.l_type != F_UNLCK;
}

}  // namespace mkfan
