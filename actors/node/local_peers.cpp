#include "actors/node/local_peers.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/mman.h>

#include <system_error>

#include "base/hash.hpp"
#include "base/os/random.hpp"

// The roster is an empty shared-memory object. Each provider has a range of its offsets, in which each node
// locks one byte. The kernel ends a lock with its owner, so nothing goes stale and nothing is written.
namespace mkfan {
namespace {

constexpr off_t range_size = off_t{1} << 32;

off_t range_of(const provider_config& provider) {
  return static_cast<off_t>(checksum(provider.name + " " + provider.base_url) >> 34) * range_size;
}

struct flock lock_on(off_t first, off_t end) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = first, .l_len = end - first};
}

/// The kernel names any one lock in a range, and never the asker's own.
std::size_t count_locks(int roster, off_t first, off_t end) {
  struct flock found = lock_on(first, end);
  if (first >= end || fcntl(roster, F_OFD_GETLK, &found) != 0 || found.l_type == F_UNLCK ||
      found.l_len != 1) {
    return 0;
  }
  return count_locks(roster, first, found.l_start) + 1 + count_locks(roster, found.l_start + 1, end);
}

}  // namespace

tl::expected<run_backends, std::string> local_peers::accept(const pb::Needs& needs) {
  auto accepted = own_->accept(needs);
  if (!accepted) {
    return accepted;
  }
  for (const route& each : accepted->routes) {
    if (each.provider.limits.requests_per_minute || each.provider.limits.tokens_per_minute) {
      join(each.provider);
    }
  }
  return accepted;
}

void local_peers::join(const provider_config& provider) {
  const std::lock_guard lock{mutex_};
  const off_t range = range_of(provider);
  if (!ranges_.emplace(provider.name, range).second) {
    return;
  }
  const std::string name = fmt::format("/mkfan-limits-{}", geteuid());
  if (!roster_) {
    roster_ = descriptor{shm_open(name.c_str(), O_RDWR | O_CREAT, 0600)};
  }
  const off_t place = range + static_cast<off_t>(secure_random() % range_size);
  struct flock own = lock_on(place, place + 1);
  if (!roster_ || fcntl(roster_.get(), F_OFD_SETLK, &own) != 0) {
    spdlog::warn("this run cannot share the limits of provider '{}' with others: /dev/shm{}: {}",
                 provider.name, name, std::generic_category().message(errno));
  }
}

std::map<std::string, std::size_t> local_peers::provider_sharers() const {
  const std::lock_guard lock{mutex_};
  std::map<std::string, std::size_t> others;
  for (const auto& [provider, range] : ranges_) {
    others[provider] = count_locks(roster_.get(), range, range + range_size);
  }
  return others;
}

}  // namespace mkfan
