#include "actors/worker/prefix_guard.hpp"

#include <algorithm>

#include "workers/providers/prefix_cache.hpp"

namespace mkfan::working {
namespace {

/// By then a provider has read the prompt, however long its reply takes.
constexpr duration longest_wait = std::chrono::seconds{15};
/// The shortest time for which providers keep an unused prefix.
constexpr duration stays_warm = std::chrono::minutes{5};
/// Nested fan-outs can have a prefix for each row.
constexpr std::size_t most_remembered = 4096;

}  // namespace

bool prefix_guard::hold(const pending_call& call, instant now) {
  if (call.model() == nullptr || !has_long_prefix(*call.model(), least_cached_bytes)) {
    return false;
  }
  const std::uint64_t prefix = prefix_hash(*call.model());
  if (const auto known = warm_.find(prefix); known != warm_.end() && now < known->second + stays_warm) {
    known->second = now;
    return false;
  }
  const auto [first, is_first] =
      cold_.try_emplace(prefix, first_call{call.job(), call.request(), now + longest_wait});
  if (!is_first) {
    first->second.followers.push_back(call.job());
  }
  return !is_first;
}

std::vector<pending_call*> prefix_guard::release(call_table& calls, instant now) {
  std::vector<pending_call*> released;
  for (auto each = cold_.begin(); each != cold_.end();) {
    const first_call& first = each->second;
    const pending_call* running = find_call(calls, first.job);
    if (running != nullptr && running->request() == first.request.lock() && now < first.until) {
      ++each;
      continue;
    }
    for (const std::uint64_t job : first.followers) {
      if (pending_call* follower = find_call(calls, job)) {
        released.push_back(follower);
      }
    }
    if (warm_.size() == most_remembered) {
      warm_.clear();
    }
    warm_[each->first] = now;
    each = cold_.erase(each);
  }
  return released;
}

instant prefix_guard::next_wake() const {
  instant earliest = never;
  for (const auto& [prefix, first] : cold_) {
    earliest = std::min(earliest, first.until);
  }
  return earliest;
}

}  // namespace mkfan::working
