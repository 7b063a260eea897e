#pragma once

#include "client/inspect/run_reader.hpp"
#include "runtime/schedule/cost.hpp"

/// How far a run has come, as plain values.
namespace mkfan {

/// A run at one moment. Its texts may be untrusted.
struct run_progress {
  std::string label;        ///< The state at work.
  std::uint64_t total = 0;  ///< Its branches; 0 when it is no fan-out.
  std::uint64_t done = 0;   ///< Those that have ended, the failed ones too.
  std::uint64_t failed = 0;
  std::uint64_t tokens = 0;
  std::optional<double> cost_usd;
  std::vector<std::string> notes;  ///< Such as "waiting out a rate limit".
  std::optional<double> rate;      ///< Branches a second. Both are absent when they cannot be fairly said.
  std::optional<double> seconds_left;
};

/// Of a live run. It takes no replay, so `label` is empty outside a fan-out or a fold.
[[nodiscard]] run_progress progress_of(run_reader& reader);

/// Failed branches, at any depth.
[[nodiscard]] std::uint64_t failures_of(const run_reader& reader);

struct run_spending {
  cost billed;
  cost unconfirmed;  ///< Counts against the caps too.
  std::optional<std::int64_t> max_tokens;
  std::optional<std::int64_t> max_nano_usd;
};

[[nodiscard]] run_spending spending_of(const run_reader& reader);

/// Where the top machine stands, which no snapshot has because it takes a replay.
class top_machine {
public:
  /// Replays only when the machine has had another answer since the last call.
  [[nodiscard]] const frame& of(run_reader& reader);

private:
  std::optional<std::pair<std::uint64_t, std::uint64_t>> replayed_;  ///< Its group, and its answers then.
  frame frame_;
};

/// What lets a top machine that has run out of steps go on: its own budget again, and the next fan-out's
/// width.
struct step_top_up {
  std::string machine;
  std::string state;
  std::int64_t used = 0;
  std::int64_t more = 0;
};

/// Nothing if the run has stopped inside a callee, to which only its own file can give more.
[[nodiscard]] std::optional<step_top_up> step_top_up_of(run_reader& reader);

}  // namespace mkfan
