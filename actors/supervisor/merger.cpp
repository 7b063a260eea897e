#include "actors/supervisor/merger.hpp"

#include <algorithm>

namespace mkfan::supervising {
namespace {

/// After so many, the request itself is at fault, and its rows need not fail one by one.
constexpr int most_failed_leaders = 3;

}  // namespace

merger::merger(const recorder& records, dispatcher& tasks)
    : recorder_{records}, tasks_{tasks}, is_blind_{records.state().batching().has_calls()} {}

bool merger::claim(std::uint64_t session, const pb::Claim& wanted) {
  const task_key task = key_of(wanted);
  if (!tasks_.is_held_by(task, session)) {
    return false;
  }
  const bool waits_for_all = is_blind_ && recorder_.state().find(task.group)->ordinal(task.index) == 0;
  if (!waits_for_all && leaders_.try_emplace(wanted.key(), task).first->second == task) {
    return true;
  }
  if (tasks_.withdraw(session, task)) {
    waits_for_all ? in_the_dark_.push_back(task) : waiting_[wanted.key()].tasks.push_back(task);
  }
  return false;
}

void merger::on_cached(std::uint64_t key) {
  leaders_.erase(key);
  if (const auto done = waiting_.extract(key)) {
    released_.insert(released_.end(), done.mapped().tasks.begin(), done.mapped().tasks.end());
  }
}

void merger::on_failed(std::uint64_t key) {
  const auto found = waiting_.find(key);
  if (found == waiting_.end() || found->second.tasks.empty() ||
      ++found->second.failed_leaders >= most_failed_leaders) {
    on_cached(key);
    return;
  }
  leaders_[key] = found->second.tasks.back();
  tasks_.put_back(found->second.tasks.back());
  found->second.tasks.pop_back();
}

void merger::release_all() {
  is_blind_ = false;
  leaders_.clear();
  while (!waiting_.empty()) {
    on_cached(waiting_.begin()->first);
  }
}

void merger::flush() {
  for (; !released_.empty() && tasks_.has_room_to_wake(); released_.pop_front()) {
    tasks_.put_back(released_.front(), true);
  }
  for (; !is_blind_ && !in_the_dark_.empty() && tasks_.has_room_to_wake(); in_the_dark_.pop_front()) {
    tasks_.put_back(in_the_dark_.front());
  }
}

}  // namespace mkfan::supervising
