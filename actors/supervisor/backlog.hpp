#pragma once

#include <functional>
#include <map>
#include <set>

#include "actors/supervisor/chunk_window.hpp"
#include "actors/supervisor/seed_window.hpp"

namespace mkfan::supervising {

/// The tasks that can start, deepest first. Pending work is a cursor for each open group, and a set of the
/// tasks behind it that came back. Serving the deepest first bounds how many parents wait at once.
class backlog {
public:
  struct entry {
    const open_group* group = nullptr;
    std::uint64_t index = 0;
    const std::string* item = nullptr;  ///< Valid until the next call.

    [[nodiscard]] task_key key() const { return {group->header().id(), index}; }
  };

  /// `is_held` tells whether a worker has the task.
  backlog(recorder& records, std::function<bool(task_key)> is_held);

  void add_group(const open_group& group);
  void remove_group(const open_group& group);
  /// Looks for tasks in the group again.
  void restock(const open_group& group);
  void put_back(task_key task);
  void fetched(const std::string& hash, std::string_view bytes);

  /// The task to start next. Nothing, also while its item is fetched.
  [[nodiscard]] std::optional<entry> peek();
  void pop(const entry& task);
  /// Whether no task will come without some other event.
  [[nodiscard]] bool is_drained();
  /// Whether `peek` has yet to look at the task.
  [[nodiscard]] bool is_ahead(task_key task) const;
  /// How many tasks have been put back, and not looked at since.
  [[nodiscard]] std::size_t returned() const { return returned_; }
  /// While set, fan-outs that are inside no branch start no new task.
  void hold_back(bool is_held_back);
  /// Records the seeds that are at hand, and returns the groups that got some.
  [[nodiscard]] std::vector<std::uint64_t> apply_seeds();

private:
  struct cursor {
    const open_group* group = nullptr;
    chunk_window items;
    std::uint64_t next = 0;  ///< The index at which the search for a task goes on.
    std::set<std::uint64_t> returned;
  };
  using rank = std::pair<std::int64_t, std::uint64_t>;

  [[nodiscard]] static rank rank_of(const open_group& group);
  [[nodiscard]] std::optional<std::uint64_t> next_in(cursor& source);
  [[nodiscard]] bool can_start(const open_group& group, std::uint64_t index) const;

  recorder& recorder_;
  std::function<bool(task_key)> is_held_;
  std::map<std::uint64_t, cursor> cursors_;
  std::set<rank> stocked_;  ///< The cursors that may have a task.
  std::map<std::uint64_t, seed_window> unseeded_;
  std::size_t returned_ = 0;
  bool is_held_back_ = false;
};

}  // namespace mkfan::supervising
