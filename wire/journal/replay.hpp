#pragma once

#include "base/time.hpp"
#include "wire/journal/run_state.hpp"

namespace mkfan {

/// A run as its journal stood at one position.
struct stored_run {
  std::string id;
  run_state state;
  position last = 0;  ///< 0 when there is no such run.
  position snapshot_at = 0;
  std::size_t bytes_since_snapshot = 0;
  std::int64_t updated_ms = 0;  ///< When the last entry was written.
  std::int64_t running_ms = 0;  ///< By then. It leaves out the time that the run stood still.
};

/// What every entry says of the run as it stands after it, so that a reader can start from the last.
struct entry_header {
  instant time{0};
  std::uint64_t epoch = 0;
  bool ended = false;
  position snapshot_at = 0;
  std::int64_t running_ms = 0;
};

/// Writes the header, and this release's journal format.
void set_header(pb::Entry& entry, const entry_header& header);

/// @throws store_error for an entry that is damaged or of a newer format.
[[nodiscard]] pb::Entry decode_entry(const std::string& run, position at, std::string_view entry);

/// Reads the latest snapshot and what follows it, so the cost does not grow with the run.
[[nodiscard]] stored_run load_run(journal& journals, const std::string& id);

/// Sees each entry before it is applied to the state.
using entry_observer = std::function<void(const pb::Entry& entry, const run_state& before)>;
/// Applies the entries after `run.last`, up to `last`.
void catch_up(journal& journals, stored_run& run, position last, const entry_observer& observe = {});
/// Applies the entry that follows `run.last`.
void apply_entry(stored_run& run, pb::Entry entry, std::size_t bytes);

}  // namespace mkfan
