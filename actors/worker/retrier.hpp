#pragma once

#include "actors/worker/pending_call.hpp"

namespace mkfan::working {

/// Applies the retry policy to a session's attempts on one route, and times the calls that back off.
class retrier {
public:
  /// The run's limits come before the provider's.
  void configure(const pb::Limits& run, const provider_limits& provider);

  [[nodiscard]] retry_policy& policy() { return policy_; }
  [[nodiscard]] const retry_policy& policy() const { return policy_; }
  /// How long one attempt may take.
  [[nodiscard]] duration deadline() const { return deadline_; }
  [[nodiscard]] duration probe_deadline() const;
  /// `jitter` is uniform in [0, 1).
  [[nodiscard]] retry_decision decide(pending_call& call, const retry_policy::attempt& made, double jitter);

  void back_off(const pending_call& call, instant until) { backing_off_.emplace(until, call.job()); }
  /// Ends the wait of each call that is `chosen`.
  void hurry(call_table& calls, instant now, const std::function<bool(const pending_call&)>& chosen);
  /// The next call whose wait is over, or null.
  [[nodiscard]] pending_call* take_due(call_table& calls, instant now);
  [[nodiscard]] std::size_t backing_off() const { return backing_off_.size(); }
  [[nodiscard]] instant next_wake() const {
    return backing_off_.empty() ? never : backing_off_.begin()->first;
  }

private:
  retry_policy policy_;
  duration deadline_ = default_timeout;
  std::multimap<instant, std::uint64_t> backing_off_;  ///< Jobs, by when they go again.
};

}  // namespace mkfan::working
