#pragma once

#include <map>
#include <optional>
#include <set>

#include "runtime/value/value.hpp"
#include "wire/proto/journal.pb.h"

namespace mkfan {

/// A run's throughput, latency and spend over its running time, which leaves out the time that it stood
/// still. Its size is bounded: intervals merge in pairs as the run grows.
class timeline {
public:
  /// Takes each entry of the journal, in order.
  void add(const pb::Entry& entry);
  /// The same, with nothing happening up to `now_ms`: a live run that is stuck writes no entries.
  [[nodiscard]] timeline until(std::int64_t now_ms) const;
  /// `{interval_seconds, points: [{seconds, ok, failed, calls, p50_ms, p95_ms, tokens, cost_usd}]}`.
  /// `seconds` is where an interval ends; `tokens` and `cost_usd` are the totals by then. `calls` counts
  /// the replies that were bought from a model. The latencies are of the attempts that brought one live.
  [[nodiscard]] value_map document() const;

private:
  struct interval {
    std::uint64_t ok = 0;
    std::uint64_t failed = 0;
    double calls = 0;  ///< A row of a pack brings its share of one.
    std::int64_t tokens = 0;
    std::int64_t nano_usd = 0;
    std::map<int, double> by_latency;  ///< Calls by bin. A day of milliseconds has under 2,000 bins.

    void absorb(const interval& other);
    [[nodiscard]] value latency_at(double share) const;
  };

  [[nodiscard]] interval& current();
  void add_step(const pb::Advanced& step, interval& now);
  void add_call(const pb::Call& call, interval& now) const;

  std::vector<interval> intervals_;
  std::int64_t interval_ms_ = 500;
  std::int64_t running_ms_ = 0;
  std::int64_t latest_ms_ = 0;
  std::optional<std::int64_t> stored_ms_;  ///< The latest entry's own running time, which old entries lack.
  std::int64_t rewound_ms_ = 0;
  bool is_stopped_ = true;
  std::set<std::uint64_t> open_fan_outs_;
  std::map<std::uint64_t, pb::Usage> billed_by_session_;
};

}  // namespace mkfan
