#pragma once

#include "client/inspect/event_feed.hpp"
#include "client/inspect/summary.hpp"
#include "client/store/run_store.hpp"

/// What is told of a run that may or may not be live. Each looks that up first, since it can refresh the
/// reader.
namespace mkfan {

/// It is cheap enough to ask at each poll. On a local store there are none.
[[nodiscard]] absentees absentees_of(const run_store& store);

/// `snapshot_document`.
[[nodiscard]] value_map status_document(const run_store& store, run_reader& reader);
/// The same, for a caller that has just looked up whether the run is `live`.
[[nodiscard]] value_map status_document(const run_store& store, run_reader& reader, bool live);

/// The top machine's `branch_document`. It stands as its run does, which may have been stopped from outside.
[[nodiscard]] value_map top_document(const run_store& store, run_reader& reader);

/// For whoever follows a run. That it is gone is no mistake of theirs, as an unknown name is.
/// @throws store_error
[[noreturn]] void report_removed(const std::string& run);

/// Catches up with the journal, and says whether the run is live.
/// @throws store_error when the run has been removed.
[[nodiscard]] bool refresh_live(const run_store& store, run_reader& reader);

/// The events that follow what `reader` has seen, or with `from_start`, all of them.
[[nodiscard]] event_feed events_of(const run_store& store, const run_reader& reader, bool from_start);

}  // namespace mkfan
