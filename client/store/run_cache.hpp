#pragma once

#include <mutex>

#include "base/time.hpp"
#include "client/inspect/branch_map.hpp"
#include "client/inspect/timeline.hpp"
#include "client/store/recently_used.hpp"
#include "client/store/run_store.hpp"

namespace mkfan {

/// Lets all viewers share the work of reading. Whatever it keeps is checked against the journal before each
/// use, so it is never stale. Thread-safe.
class run_cache {
public:
  using reading = std::function<value(run_reader&)>;

  explicit run_cache(run_store store) : store_{std::move(store)} {}

  /// Each of these throws `input_error` when there is no such run.
  [[nodiscard]] value read(const std::string& run, const reading& look);
  [[nodiscard]] value map_of(const std::string& run, const std::string& group);
  /// A long journal is read over several calls; `complete` says when it has been.
  [[nodiscard]] value timeline_of(const std::string& run);

private:
  static constexpr std::size_t runs_kept_open = 16;

  /// The last entry's position and checksum. The latter tells a run from an earlier one of its name.
  using journal_mark = std::pair<position, std::uint64_t>;

  struct viewed_run {
    std::string id;
    std::mutex mutex;
    journal_mark mark;
    instant loaded_at;
    std::optional<run_reader> reader;
    branch_mapper mapper;

    std::mutex history_mutex;
    std::uint64_t history_uid = 0;
    position history_end = 0;
    timeline history;
  };

  [[nodiscard]] journal_mark mark_at(const std::string& run, position at) const;
  [[nodiscard]] journal_mark mark_of(const std::string& run) const;
  [[nodiscard]] value read(viewed_run& run, const reading& look);

  run_store store_;
  recently_used<viewed_run, runs_kept_open> viewed_;
};

}  // namespace mkfan
