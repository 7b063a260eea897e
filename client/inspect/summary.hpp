#pragma once

#include <set>

#include "client/inspect/run_reader.hpp"
#include "runtime/interpreter/requests.hpp"
#include "wire/journal/workload.hpp"

/// What users are told of a run: its snapshot and its result.
namespace mkfan {

inline constexpr const char* interrupted_error = "interrupted";

/// How a run stands, at the cost of no replay.
struct run_standing {
  std::optional<run_status> status;  ///< Nothing while it is live.
  std::string error;
  std::string hint;

  /// "running", "done", "halt" or "suspended".
  [[nodiscard]] std::string_view name() const;
};

/// A run that has not ended and is not `live` has lost its process, and counts as interrupted.
[[nodiscard]] run_standing standing_of(run_reader& reader, bool live);

/// What was billed, if each reply had a price or stated its charge.
[[nodiscard]] std::optional<double> cost_usd(const run_state& state);
/// Those of the submission, and those that the run has gathered.
[[nodiscard]] std::vector<std::string> warnings_of(const run_state& state);
/// `2026-01-31T12:00:00Z`
[[nodiscard]] std::string iso_time(std::int64_t unix_ms);

/// A limit that is not set is null.
[[nodiscard]] value limits_document(const pb::Limits& limits);

/// What a cluster knows of its workers, and a run's journal cannot.
struct absentees {
  std::set<std::string> lost_nodes;
  bool is_everyone = false;  ///< No worker is left.

  [[nodiscard]] bool has(const std::string& node) const { return is_everyone || lost_nodes.contains(node); }
};

/// What `mkfan status` prints.
[[nodiscard]] value_map snapshot_document(run_reader& reader, bool live, const absentees& absent = {});

/// The top machine's outcome; for a run that was stopped, the machine as it stood. Its hint is plain text.
/// @pre It is not live.
[[nodiscard]] outcome outcome_of(run_reader& reader);
/// mklang's result with mkfan's additions. Its lists are chunked, and `reader.content()` reads them.
[[nodiscard]] value_map result_of(run_reader& reader, const outcome& ended, bool with_trace);

}  // namespace mkfan
