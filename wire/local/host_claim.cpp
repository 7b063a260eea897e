#include "wire/local/host_claim.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <fstream>

#include "wire/local/files.hpp"
#include "wire/ports/ports.hpp"

namespace mkfan {
namespace {

constexpr std::uint32_t beegfs_magic = 0x19830326;
constexpr std::uint32_t gfs2_magic = 0x01161970;
constexpr std::uint32_t gpfs_magic = 0x47504653;
constexpr std::uint32_t lustre_magic = 0x0BD00BD0;

/// FUSE does not say what is behind it, and that is often another host: sshfs, GlusterFS, a bucket.
constexpr auto network_file_systems = std::to_array<std::uint32_t>(
    {NFS_SUPER_MAGIC, SMB_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC, AFS_SUPER_MAGIC, AFS_FS_MAGIC,
     CEPH_SUPER_MAGIC, CODA_SUPER_MAGIC, OCFS2_SUPER_MAGIC, V9FS_MAGIC, FUSE_SUPER_MAGIC, beegfs_magic,
     gfs2_magic, gpfs_magic, lustre_magic});

std::string claim_path(const std::string& state_dir) {
  return state_dir + "/host";
}

}  // namespace

bool is_network_folder(const std::string& path) {
  struct statfs found {};
  if (::statfs(path.c_str(), &found) != 0) {
    return errno == ENOENT && !path.empty() && is_network_folder(parent_folder(path));
  }
  return std::ranges::count(network_file_systems, static_cast<std::uint32_t>(found.f_type)) != 0;
}

void claim_store(const std::string& state_dir, const std::string& host) {
  make_private_folders(state_dir);
  const std::string path = claim_path(state_dir);
  const file_descriptor file{
      ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)};
  const std::string line = host + "\n";
  if (file ? ::write(file.get(), line.data(), line.size()) != std::ssize(line) : errno != EEXIST) {
    throw_file_error("write", path);
  }
}

void require_own_store(const std::string& state_dir, const std::string& host, const advice_wording& word) {
  std::ifstream file{claim_path(state_dir)};
  if (std::string owner; file && (!std::getline(file, owner) || owner != host)) {
    throw store_error{
        fmt::format("the store {} belongs to the host '{}', and a second host would damage it. {}. If no "
                    "mkfan is running there, remove {}",
                    state_dir, owner, word(advise("use-own-store")), claim_path(state_dir))};
  }
}

}  // namespace mkfan
