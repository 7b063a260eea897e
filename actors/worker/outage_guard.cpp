#include "actors/worker/outage_guard.hpp"

#include <fmt/format.h>

namespace mkfan::working {

bool outage_guard::blocks(const pending_call& call) const {
  return policy_.is_down() && call.model() != nullptr && !call.is_trial;
}

void outage_guard::hold(const pending_call& call, std::optional<call_result> failure) {
  held_.push_back({call.job(), std::move(failure)});
}

tl::expected<std::vector<released_call>, std::string> outage_guard::release(call_table& calls) {
  using for_held = retry_policy::for_held;
  const for_held action = policy_.next_for_held();
  if (action == for_held::halt) {
    return tl::unexpected{policy_.cause()};
  }
  std::vector<released_call> released;
  while (action != for_held::wait && !held_.empty()) {
    held_call held = std::move(held_.front());
    held_.pop_front();
    pending_call* call = find_call(calls, held.job);
    if (call == nullptr) {
      continue;
    }
    if (action == for_held::fail && held.failure) {
      released.push_back(
          {call, policy_.grants_extra_try(call->retries) ? std::nullopt : std::move(held.failure)});
      continue;
    }
    call->retries = {.streak = call->retries.streak};
    call->is_trial = action == for_held::send_one;
    released.push_back({call});
    if (call->is_trial) {
      break;
    }
  }
  if (action != for_held::wait || !policy_.is_down()) {
    awaits_trial_ = policy_.has_alternative && action == for_held::send_one && released.empty();
  }
  return released;
}

void outage_guard::take_held(call_table& calls, const std::function<bool(pending_call&)>& take) {
  std::erase_if(held_, [&](const held_call& held) {
    pending_call* call = find_call(calls, held.job);
    return call == nullptr || take(*call);
  });
}

void outage_guard::note_failure(const pending_call& call) {
  last_failed_ = {call.origin, {.tier = call.model()->tier, .conditions = call.model()->conditions}};
}

instant outage_guard::next_probe() const {
  return is_probing_ && last_failed_ && !awaits_trial_ ? policy_.next_probe() : never;
}

pending_call outage_guard::make_probe(const route& way) {
  call_origin origin = last_failed_->origin;
  origin.job.number = probe_job_ = ++context_.last_job;
  model_request tiny{.call = last_failed_->outline};
  tiny.user.append("Reply with the JSON object {}.");
  pending_call probe{std::move(origin), std::make_shared<call_request>(call_request{std::move(tiny)}),
                     context_, way};
  probe.is_trial = true;
  policy_.probe_sent();
  return probe;
}

/// The time is in whole minutes, because each new text is journaled and logged.
std::string outage_guard::note(const std::string& provider) const {
  const std::optional<duration> left = policy_.time_left(context_.now);
  return left ? fmt::format("waiting for provider '{}' for up to {} min more: {}", provider,
                            std::chrono::ceil<std::chrono::minutes>(*left).count(), policy_.cause())
              : "";
}

}  // namespace mkfan::working
