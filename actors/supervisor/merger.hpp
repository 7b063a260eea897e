#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "actors/supervisor/dispatcher.hpp"

namespace mkfan::supervising {

/// Merges equal calls, on all nodes. The first task to claim a request leads, and buys it. The others follow:
/// they are withdrawn until the cache has the reply, and then start again and find it there.
/// None of this is in the journal, since a follower that is forgotten only starts again.
class merger {
public:
  merger(const recorder& records, dispatcher& tasks);

  /// Whether the task may buy. If not, the session must give it up.
  [[nodiscard]] bool claim(std::uint64_t session, const pb::Claim& wanted);
  void on_cached(std::uint64_t key);
  /// The leader has no usable reply, so the next follower tries.
  void on_failed(std::uint64_t key);
  /// No leader is left, so whoever still waits has missed the news.
  void release_all();
  /// Lets released followers start, as fast as the workers take them.
  void flush();

  [[nodiscard]] bool has_released() const {
    return !released_.empty() || (!is_blind_ && !in_the_dark_.empty());
  }

private:
  struct followers {
    std::vector<task_key> tasks;
    int failed_leaders = 0;
  };

  const recorder& recorder_;
  dispatcher& tasks_;
  std::unordered_map<std::uint64_t, task_key> leaders_;
  std::unordered_map<std::uint64_t, followers> waiting_;
  std::deque<task_key> released_;
  /// A new owner does not know which requests its parked tasks lead. So a new task waits for them all.
  bool is_blind_;
  std::deque<task_key> in_the_dark_;
};

}  // namespace mkfan::supervising
