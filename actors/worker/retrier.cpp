#include "actors/worker/retrier.hpp"

namespace mkfan::working {

void retrier::configure(const pb::Limits& run, const provider_limits& provider) {
  policy_.limits = {
      .retries = run.has_retries() ? run.retries()
                                   : static_cast<std::uint32_t>(provider.retries.value_or(default_retries)),
      .patience = run.has_patience_ms() ? std::chrono::milliseconds{run.patience_ms()} : default_patience};
  deadline_ = run.has_timeout_ms()
                  ? std::chrono::milliseconds{run.timeout_ms()}
                  : from_seconds(provider.timeout_seconds.value_or(to_seconds(default_timeout)));
}

/// The run's end waits for a probe's bill, and a run that a fallback has finished should not wait long.
duration retrier::probe_deadline() const {
  constexpr duration longest_while_replaced = std::chrono::seconds{30};
  return policy_.has_alternative && policy_.is_down() ? std::min(deadline_, longest_while_replaced)
                                                      : deadline_;
}

retry_decision retrier::decide(pending_call& call, const retry_policy::attempt& made, double jitter) {
  if (call.model() != nullptr && call.model()->rows > 1 && made.result.status == call_status::failed) {
    return {retry_decision::answer};  // It is halved, and says nothing of whether a row alone would do.
  }
  return call.model() != nullptr ? policy_.decide(made, call.retries, jitter)
                                 : decide_for_tool(made.result, call.retries, policy_.limits.retries, jitter);
}

void retrier::hurry(call_table& calls, instant now, const std::function<bool(const pending_call&)>& chosen) {
  for (const auto& [until, job] : std::exchange(backing_off_, {})) {
    const pending_call* call = find_call(calls, job);
    backing_off_.emplace(call != nullptr && chosen(*call) ? now : until, job);
  }
}

pending_call* retrier::take_due(call_table& calls, instant now) {
  while (!backing_off_.empty() && backing_off_.begin()->first <= now) {
    if (pending_call* due = find_call(calls, backing_off_.extract(backing_off_.begin()).mapped())) {
      return due;
    }
  }
  return nullptr;
}

}  // namespace mkfan::working
