#include <gtest/gtest.h>

#include <algorithm>

#include "runtime/schedule/governor.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

constexpr instant morning = 1000h;

call_result throttled(std::optional<std::chrono::milliseconds> retry_after = {}) {
  return {.status = call_status::throttled, .retry_after = retry_after};
}

TEST(Pacer, WithNoRateNothingWaits) {
  pacer pace;
  pace.take(1e9, morning);
  EXPECT_LE(pace.ready_at(), morning);
}

TEST(Pacer, IdleTimeBuysNoBurst) {
  pacer pace;
  pace.set_rate(10, morning);
  pace.take(1, morning + 1h);
  EXPECT_EQ(pace.ready_at(), morning + 1h + 80ms);
  pace.take(1, pace.ready_at() + 15ms);  // A timer that fires late costs no throughput.
  EXPECT_EQ(pace.ready_at(), morning + 1h + 180ms);
}

TEST(Pacer, DebtIsCorrectedAndPaidAtTheNewRate) {
  pacer pace;
  pace.set_rate(1, morning);
  pace.take(600, morning + 20ms);
  pace.correct(-200);
  EXPECT_EQ(pace.ready_at(), morning + 400s);
  pace.set_rate(4, morning);
  EXPECT_EQ(pace.ready_at(), morning + 100s);
  pace.set_rate(0, morning);
  EXPECT_LE(pace.ready_at(), morning);
}

constexpr governor::ticket one_token{.expected_tokens = 1, .deadline = 600s};

TEST(Governor, KeepsToTheTighterLimitByWhatWasBilled) {
  governor limits;
  limits.set_limits(600, 6000, morning);
  const governor::ticket call = limits.on_start({.expected_tokens = 100}, morning + 20ms);
  EXPECT_EQ(limits.ready_at(), morning + 1s);
  limits.on_result({.usage = {250, 50}}, call, morning + 500ms);
  EXPECT_EQ(limits.ready_at(), morning + 3s);
}

TEST(Governor, HoldsEveryCallForARetryAfterOfUpToAMinute) {
  for (const auto& [asked, waited] : {std::pair<std::chrono::seconds, duration>{7s, 7s}, {48h, 250ms}}) {
    governor limits;
    limits.on_result(throttled(asked), limits.on_start(one_token, morning), morning + 1s);
    EXPECT_EQ(limits.ready_at(), morning + 1s + waited);
    EXPECT_TRUE(limits.paused(morning + waited));
    EXPECT_FALSE(limits.paused(limits.ready_at()));
  }
}

std::vector<governor::ticket> start_many(governor& limits, int count, governor::ticket attempt = one_token) {
  std::vector<governor::ticket> calls(static_cast<std::size_t>(count));
  std::ranges::generate(calls, [&] { return limits.on_start(attempt, morning); });
  return calls;
}

TEST(Governor, CallsInFlightTellOfOneRefusal) {
  governor limits;
  for (const governor::ticket& call : start_many(limits, 50)) {
    limits.on_result(throttled(), call, morning + 10ms);
  }
  EXPECT_EQ(limits.ready_at(), morning + 260ms);
}

TEST(Governor, AStrayRefusalHoldsNoOtherCall) {
  governor limits;
  limits.on_result(throttled(30s), start_many(limits, 10).back(), morning);
  EXPECT_LE(limits.ready_at(), morning);
}

TEST(Governor, RefusalsBesideAcceptedCallsLimitThoseInFlight) {
  governor limits;
  const std::vector<governor::ticket> calls = start_many(limits, 64);
  for (std::size_t refused = 8; refused < calls.size(); ++refused) {
    limits.on_result(throttled(1s), calls[refused], morning + 1ms);
  }
  EXPECT_EQ(limits.ready_at(), never);
  limits.on_result({}, calls[0], morning + 200ms);
  EXPECT_LE(limits.ready_at(), morning + 200ms);
}

TEST(Governor, TimeoutsBehindAQueueAreExcusedAndALoneOneIsNot) {
  const call_result timed_out{.status = call_status::transient, .timed_out = true};
  governor limits;
  const std::vector<governor::ticket> calls = start_many(limits, 64, {.deadline = 3s});
  for (std::size_t served = 1; served <= 30; ++served) {
    limits.on_result({}, calls[served], morning + served * 100ms);
  }
  EXPECT_FALSE(limits.on_result(timed_out, calls[0], morning + 3s));
  EXPECT_TRUE(limits.on_result(timed_out, calls[40], morning + 3s));
  EXPECT_EQ(limits.ready_at(), never);
}

TEST(Governor, RefusalsInARowDoubleThePauseButLeaveLongWaitsToTheRetryPolicy) {
  governor limits;
  instant now = morning;
  std::vector<std::int64_t> pauses;
  for (int refusal = 0; refusal < 40; ++refusal) {
    limits.on_result(throttled(), limits.on_start(one_token, now), now + 1s);
    pauses.push_back(to_ms(limits.ready_at() - now - 1s));
    now = limits.ready_at();
  }
  EXPECT_EQ(std::vector(pauses.begin(), pauses.begin() + 4),
            (std::vector<std::int64_t>{250, 500, 1000, 2000}));
  EXPECT_EQ(pauses.back(), 2000);
}

TEST(Governor, SlowsToTheRefillWhenTheHeadersSayLittleIsLeft) {
  governor limits;
  limits.on_result({.requests = rate_window{100, 50, 50s}}, limits.on_start({}, morning), morning);
  const governor::ticket call = limits.on_start({}, morning + 20ms);
  EXPECT_LE(limits.ready_at(), morning);
  limits.on_result({.requests = rate_window{100, 4, 48s}}, call, morning);
  static_cast<void>(limits.on_start({}, morning + 20ms));
  EXPECT_EQ(limits.ready_at(), morning + 500ms);
}

/// The provider is a token bucket that holds one second's calls and says nothing of its limit.
TEST(Governor, FindsAnUnknownLimit) {
  for (const double per_second : {2.0, 50.0, 500.0}) {
    governor limits;
    double bucket = per_second;
    double accepted = 0;
    double refused = 0;
    for (instant now = morning; now < morning + 300s;) {
      const governor::ticket call = limits.on_start(one_token, now);
      const bool fits = bucket >= 1;
      bucket -= fits ? 1 : 0;
      ++(fits ? accepted : refused);
      limits.on_result(fits ? call_result{} : throttled(), call, now + 100us);
      const instant next = std::max<instant>(now + 200us, limits.ready_at());
      bucket = std::min(per_second, bucket + to_seconds(next - now) * per_second);
      now = next;
    }
    EXPECT_GT(accepted, 0.85 * 300 * per_second) << per_second;
    // Climbing quickly out of a low rate costs a refusal every few seconds when the limit really is low.
    EXPECT_LT(refused, std::max(0.1 * accepted, 300.0 / 2)) << per_second;
  }
}

}  // namespace
}  // namespace mkfan
