#include "runtime/schedule/governor.hpp"

#include <algorithm>

namespace mkfan {
namespace {

using namespace std::chrono_literals;

constexpr duration longest_window = 60s;
constexpr duration first_pause = 250ms;
/// Longer waits are the retry policy's, which knows how long the run may wait.
constexpr duration longest_own_pause = 2s;
constexpr duration longest_obeyed_pause = 60s;
/// A call that is refused more often than this may be one that the provider will never take.
constexpr std::uint32_t telling_refusals = 3;
constexpr double fewest_general_refusals = 3;
constexpr double refusals_outweighed_by_an_answer = 0.25;
/// Calls a second gained for each reply. The rate so grows by a tenth each second, or 2.7-fold in probing.
constexpr double climb = 0.1;
constexpr double probing_climb = 1;
constexpr double probing_rate = 2;

}  // namespace

void governor::set_limits(double requests_per_minute, double tokens_per_minute, instant now) {
  requests_.set_rate(requests_per_minute / 60, now);
  tokens_.set_rate(tokens_per_minute / 60, now);
}

instant governor::ready_at() const {
  if (!window_.has_room(in_flight_)) {
    return never;
  }
  return std::max({paused_until_, requests_.ready_at(), tokens_.ready_at(), found_.ready_at()});
}

governor::ticket governor::on_start(ticket attempt, instant now) {
  if (must_restart_) {
    restart(now);
  } else if (now - window_start_ > 2 * longest_window) {
    window_start_ = now;
    accepted_ = 0;
  } else if (now - window_start_ > longest_window) {
    window_start_ += (now - window_start_) / 2;
    accepted_ /= 2;
  }
  accepted_ += 1;
  requests_.take(1, now);
  found_.take(1, now);
  tokens_.take(static_cast<double>(attempt.expected_tokens), now);
  attempt.started = now;
  attempt.level = ++in_flight_;
  attempt.answers_before = answers_;
  return attempt;
}

bool governor::on_result(const call_result& result, const ticket& attempt, instant now) {
  --in_flight_;
  tokens_.correct(static_cast<double>(result.usage.total() - attempt.expected_tokens));
  if (result.status == call_status::throttled) {
    on_refusal(result, attempt, now);
  }
  if (result.status != call_status::ok) {
    return result.timed_out && on_timeout(attempt);
  }
  ++answers_;
  recent_refusals_ = std::max(0.0, recent_refusals_ - refusals_outweighed_by_an_answer);
  if (2 * (now - attempt.started) < attempt.deadline) {
    window_.on_answer(attempt.level);
  }
  empty_pauses_ = 0;
  if (found_.rate() > 0) {
    found_.set_rate(found_.rate() + (probing_ ? probing_climb : climb), now);
  }
  heed(result.requests, 1, now);
  heed(result.tokens, static_cast<double>(result.usage.total()), now);
  return false;
}

void governor::on_refusal(const call_result& refusal, const ticket& attempt, instant now) {
  if (attempt.started >= window_start_) {
    accepted_ -= 1;
  }
  if (attempt.refusals >= telling_refusals && in_flight_ > 0) {
    return;
  }
  const double general = std::max(fewest_general_refusals, static_cast<double>(in_flight_) / 10);
  const bool follows_another = recent_refusals_ > 0;
  recent_refusals_ = std::min(recent_refusals_ + 1, general);
  const bool is_paced = found_.rate() > 0 || must_restart_;
  if (in_flight_ == 0 || (is_paced && recent_refusals_ >= general)) {
    window_.lift();
    pause(refusal, attempt.started, now);
  } else if (window_.is_limited() ? follows_another || window_.is_beyond(attempt.level)
                                  : recent_refusals_ >= general) {
    window_.narrow_to(in_flight_);
  }
}

/// What the server answered within one deadline is what it can hold, and half of that leaves a margin.
bool governor::on_timeout(const ticket& attempt) {
  const std::size_t served = answers_ - attempt.answers_before;
  if (served > 0 && served < attempt.level) {
    window_.narrow_to(std::max<std::size_t>(1, served / 2));
  }
  return window_.is_beyond(attempt.level);
}

void governor::pause(const call_result& refusal, instant started, instant now) {
  // A long wait may be meant for one request alone, and each refused call keeps its own in any case.
  const bool is_obeyed = refusal.retry_after && *refusal.retry_after <= longest_obeyed_pause;
  if (started >= paused_at_) {  // Calls that were already in flight tell of the same refusal.
    paused_at_ = now;
    must_restart_ = true;
    const duration own = first_pause * (1 << std::min(empty_pauses_++, 10));
    paused_until_ = std::max(paused_until_, is_obeyed ? now : now + std::min(own, longest_own_pause));
  }
  if (is_obeyed) {
    paused_until_ = std::max(paused_until_, now + std::max<duration>(*refusal.retry_after, first_pause / 10));
  }
}

void governor::restart(instant now) {
  probing_ = accepted_ < 1;
  found_.set_rate(probing_ ? probing_rate : accepted_ / to_seconds(paused_until_ - window_start_), now);
  must_restart_ = false;
  window_start_ = now;
  accepted_ = 0;
}

/// When little of an allowance is left, slows to the rate at which it refills, and spares the 429.
void governor::heed(const std::optional<rate_window>& window, double per_call, instant now) {
  if (!window || window->reset <= 0ms || per_call <= 0 || window->remaining * 10 >= window->limit) {
    return;
  }
  const double reset = to_seconds(window->reset);
  const double refill = static_cast<double>(window->limit - window->remaining) / reset / per_call;
  found_.set_rate(found_.rate() > 0 ? std::min(found_.rate(), refill) : refill, now);
  probing_ = false;
}

}  // namespace mkfan
