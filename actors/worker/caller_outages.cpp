#include <fmt/format.h>

#include "actors/worker/caller.hpp"

// The part of `caller` that waits for a provider in trouble.
namespace mkfan::working {

void caller::hold(entry& waiting) {
  waiting.at = stage::held;
  held_.push_back(waiting.from.job);
}

void caller::tend_held(verdicts& settled) {
  using for_held = retry_policy::for_held;
  for_held next = policy_.next_for_held();
  if (next == for_held::halt) {
    fail("provider-error: " + policy_.cause());
  }
  while (next != for_held::wait && next != for_held::halt && !held_.empty()) {
    const auto found = calls_.find(held_.front());
    held_.pop_front();
    if (found == calls_.end()) {
      continue;
    }
    entry& waiting = found->second;
    if (const std::unique_ptr<call_result> failure = std::move(waiting.failure);
        failure && next == for_held::fail) {
      if (const std::uint64_t job = waiting.from.job; policy_.grants_extra_try(waiting.call.retries)) {
        request_permit(waiting);
      } else {
        settled.emplace_back(job, answer(waiting, std::move(*failure)));
      }
      continue;
    }
    waiting.call.retries = {.streak = waiting.call.retries.streak};
    waiting.is_trial = next == for_held::send_one;
    request_permit(waiting);
    next = next == for_held::send_one ? for_held::wait : next;
  }
  if (may_probe() && policy_.next_probe() <= context_.now) {
    send_probe();
  }
}

/// It goes to the model of the call that failed last, and takes a permit like any other.
void caller::send_probe() {
  auto [from, like] = *troubled_;
  from.job = probe_ = ++context_.last_job;
  model_request tiny{.call = std::move(like)};
  tiny.user.append("Reply with the JSON object {}.");
  pending_call call{std::make_shared<call_request>(call_request{std::move(tiny)}), context_, {}};
  policy_.probe_sent();
  request_permit(
      calls_.emplace(probe_, entry{.from = std::move(from), .call = std::move(call), .is_trial = true})
          .first->second);
}

void caller::stand_down() {
  probes_ = false;
  static_cast<void>(cancel(probe_));
}

/// The time is in whole minutes, because each new text is journaled and logged.
std::string caller::note() const {
  if (const std::optional<duration> left = calls_.empty() ? std::nullopt : policy_.time_left(context_.now)) {
    return fmt::format("waiting for provider '{}' for up to {} min more: {}", provider().name,
                       std::chrono::ceil<std::chrono::minutes>(*left).count(), policy_.cause());
  }
  return context_.calls.is_paused(provider().name, context_.now)
             ? fmt::format("waiting out a rate limit of provider '{}'", provider().name)
             : "";
}

}  // namespace mkfan::working
