#pragma once

#include <map>

#include "actors/worker/worker_context.hpp"
#include "wire/journal/task_key.hpp"

namespace mkfan::working {

/// Writes a session's replies to the cache once the journal has them. The run's end and the session's goodbye
/// wait for it, so that the next run finds them, but not for a cache that has stalled.
class cache_writer {
public:
  explicit cache_writer(worker_context& context) : context_{context} {}

  /// Keeps the entry until its task's answer is stored.
  void add(task_key task, cache_put entry) { unstored_.insert_or_assign(task, std::move(entry)); }
  /// The journal has that answer, or will never take it.
  void write(task_key task);
  void write_all();
  void written();

  [[nodiscard]] bool is_busy() const { return !unstored_.empty() || (writing_ > 0 && !has_stalled()); }
  /// So many writes wait that the session should take no more tasks.
  [[nodiscard]] bool is_backed_up() const;
  [[nodiscard]] instant next_wake() const;

private:
  [[nodiscard]] bool has_stalled() const;

  worker_context& context_;
  std::map<task_key, cache_put> unstored_;
  std::size_t writing_ = 0;
  instant moved_at_{0};
};

}  // namespace mkfan::working
