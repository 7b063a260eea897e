#pragma once

#include <map>
#include <optional>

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
  /// Gives the claim that the job's write answers, if the write was this session's.
  [[nodiscard]] std::optional<std::uint64_t> written(std::uint64_t job);

  [[nodiscard]] bool is_busy() const { return !unstored_.empty() || (!writing_.empty() && !has_stalled()); }
  /// So many writes wait that the session should take no more tasks.
  [[nodiscard]] bool is_backed_up() const;
  [[nodiscard]] instant next_wake() const;

private:
  [[nodiscard]] bool has_stalled() const;

  worker_context& context_;
  std::map<task_key, cache_put> unstored_;
  std::multimap<std::uint64_t, std::uint64_t> writing_;  ///< Their claims, by job.
  instant moved_at_{0};
};

}  // namespace mkfan::working
