#include "actors/worker/retrier.hpp"

namespace mkfan::working {

void retrier::configure(const pb::Orders& orders, const provider_limits& provider) {
  const pb::Limits& run = orders.limits();
  policy_.limits = {
      .retries = run.has_retries() ? run.retries()
                                   : static_cast<std::uint32_t>(provider.retries.value_or(default_retries)),
      .patience = run.has_patience_ms() ? std::chrono::milliseconds{run.patience_ms()} : default_patience};
  deadline_ = run.has_timeout_ms()
                  ? std::chrono::milliseconds{run.timeout_ms()}
                  : from_seconds(provider.timeout_seconds.value_or(to_seconds(default_timeout)));
  if (orders.has_replies()) {
    policy_.note_replies();
  }
}

retry_decision retrier::decide(pending_call& call, const retry_policy::attempt& made, double jitter) {
  return call.model() != nullptr ? policy_.decide(made, call.retries, jitter)
                                 : decide_for_tool(made.result, call.retries, policy_.limits.retries, jitter);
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
