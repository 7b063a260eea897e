#include "wire/local/database_pool.hpp"

#include <algorithm>
#include <vector>

#include "wire/local/files.hpp"

namespace mkfan {
namespace {

constexpr std::chrono::seconds sync_interval{1};
constexpr std::chrono::seconds idle_limit{10};
constexpr std::size_t most_open = 32;  // Each takes four descriptors and up to 2 MB of cache.

}  // namespace

database_pool::database_pool()
    : tender_{[this](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          std::unique_lock lock{mutex_};
          stopping_.wait_for(lock, stop, sync_interval, [] { return false; });
          lock.unlock();
          sync_all();
          close_unused();
        }
      }} {}

std::shared_ptr<database> database_pool::find(const std::string& path) {
  if (auto connection = cached(path)) {
    if (!connection->is_stale()) {
      return connection;
    }
    forget(path);
  }
  if (!file_exists(path)) {
    return nullptr;
  }
  const auto opened = std::make_shared<database>(path);
  close_unused();
  const std::lock_guard lock{mutex_};
  return open_.try_emplace(path, entry{opened, clock::now()}).first->second.connection;
}

std::shared_ptr<database> database_pool::find_or_create(const std::string& path, const char* schema) {
  auto connection = find(path);
  while (!connection) {
    database::create(path, schema);
    connection = find(path);
  }
  return connection;
}

void database_pool::remove(const std::string& path) {
  database::remove(path);
  forget(path);  // Afterwards, so that SQLite does not first copy the log into a file that is about to go.
}

std::shared_ptr<database> database_pool::cached(const std::string& path) {
  const std::lock_guard lock{mutex_};
  const auto found = open_.find(path);
  if (found == open_.end()) {
    return nullptr;
  }
  found->second.used = clock::now();
  return found->second.connection;
}

std::shared_ptr<database> database_pool::forget(const std::string& path) {
  const std::lock_guard lock{mutex_};
  auto node = open_.extract(path);
  return node ? std::move(node.mapped().connection) : nullptr;
}

void database_pool::sync_all() {
  std::vector<std::shared_ptr<database>> connections;
  std::unique_lock lock{mutex_};
  for (const auto& [path, each] : open_) {
    connections.push_back(each.connection);
  }
  lock.unlock();
  for (const auto& connection : connections) {
    connection->sync();
  }
}

void database_pool::close_unused() {
  std::vector<std::shared_ptr<database>>
      closing;  // Closing waits for the disk, so it comes after the unlock.
  const std::lock_guard lock{mutex_};
  while (!open_.empty()) {
    const auto oldest =
        std::ranges::min_element(open_, {}, [](const auto& each) { return each.second.used; });
    if (open_.size() < most_open && clock::now() - oldest->second.used < idle_limit) {
      break;
    }
    closing.push_back(std::move(oldest->second.connection));
    open_.erase(oldest);
  }
}

}  // namespace mkfan
