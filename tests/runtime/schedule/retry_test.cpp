#include "runtime/schedule/retry.hpp"

#include <gtest/gtest.h>

namespace mkfan {
namespace {

using namespace std::chrono_literals;
using for_held = retry_policy::for_held;

const call_result good{};
const call_result server_error{.status = call_status::transient, .text = "HTTP 500", .http_status = 500};
const call_result no_connection{.status = call_status::transient, .delivered = delivery::not_sent};
const call_result bad_request{.status = call_status::failed, .http_status = 400};
const call_result slow_down{.status = call_status::throttled, .http_status = 429};

call_result by_status(int status) {
  return {.status = call_status::fatal, .http_status = status, .may_pass = true};
}

class Retry : public testing::Test {
protected:
  retry_decision decide(const call_result& result, call_record& call, double jitter = 0) {
    now_ += 1s;
    return policy_.decide({result, now_ - 1ms, now_}, call, jitter);
  }

  /// How a new call ends when every attempt at it has this result.
  auto last_action(const call_result& result) {
    call_record call;
    retry_decision decision;
    do {
      decision = decide(result, call);
    } while (decision.action == retry_decision::retry);
    return decision.action;
  }

  for_held probe(const call_result& result) {
    EXPECT_NE(policy_.next_probe(), never);
    now_ = std::max(now_, policy_.next_probe()) + 1ms;
    policy_.probe_sent();
    policy_.probed({result, now_ - 1ms, now_});
    return policy_.next_for_held();
  }

  retry_policy policy_;
  instant now_ = 1000h;
};

TEST_F(Retry, WaitsDoubleUpToEightSeconds) {
  policy_.limits.retries = 100;
  call_record call;
  for (const duration wait : {500ms, 1000ms, 2000ms, 4000ms, 8000ms, 8000ms}) {
    EXPECT_EQ(decide(server_error, call).wait, wait);
  }
  EXPECT_EQ(decide(server_error, call, 0.5).wait, 7s);
}

TEST_F(Retry, RetryAfterIsObeyedWithinReason) {
  call_record call;
  EXPECT_EQ(decide({.status = call_status::transient, .retry_after = 30s}, call).wait, 30s);
  EXPECT_EQ(decide({.status = call_status::transient, .retry_after = 24h}, call).wait, 120s);
  EXPECT_EQ(decide({.status = call_status::throttled, .retry_after = 10min}, call).wait, 10min);
}

TEST_F(Retry, ThrottlingAdjustingAndQueueingUseNoRetry) {
  policy_.limits.retries = 0;
  call_record call;
  EXPECT_EQ(decide(slow_down, call).action, retry_decision::retry);
  EXPECT_EQ(decide({.status = call_status::adjusted}, call).action, retry_decision::retry);
  EXPECT_EQ(policy_.decide({server_error, now_, now_, true}, call, 0).action, retry_decision::retry);
}

TEST_F(Retry, AProbeThatWentLongAfterAFailureLeavesThatCallOneMoreTry) {
  policy_.limits.retries = 0;
  call_record call;
  const auto is_tried_again = [&](duration probe_delay) {
    EXPECT_EQ(decide(server_error, call).action, retry_decision::hold);
    now_ += probe_delay;
    EXPECT_EQ(probe(good), for_held::fail);
    return policy_.grants_extra_try(call);
  };
  EXPECT_FALSE(is_tried_again(0s));
  EXPECT_TRUE(is_tried_again(16s));
  EXPECT_FALSE(is_tried_again(16s));
}

TEST_F(Retry, AProviderThatNeverAnsweredHaltsTheRun) {
  EXPECT_EQ(last_action({.status = call_status::fatal}), retry_decision::halt);
  EXPECT_EQ(last_action(by_status(404)), retry_decision::halt);
  EXPECT_EQ(last_action(no_connection), retry_decision::halt);
  EXPECT_EQ(last_action(server_error), retry_decision::hold);
  EXPECT_EQ(probe(server_error), for_held::halt);
}

TEST_F(Retry, ACallThatFailsWhileOthersSucceedFailsAloneWithNoProbe) {
  policy_.limits.retries = 1;
  call_record call;
  EXPECT_EQ(decide(no_connection, call).action, retry_decision::retry);
  EXPECT_EQ(last_action({.status = call_status::refused}), retry_decision::answer);
  EXPECT_EQ(decide(no_connection, call).action, retry_decision::answer);
  EXPECT_EQ(policy_.next_probe(), never);
}

TEST_F(Retry, TheLastRowFailsAloneWhenAProbeIsAnswered) {
  last_action(good);
  for (const call_result& fault : {server_error, by_status(403), by_status(404)}) {
    EXPECT_EQ(last_action(fault), retry_decision::hold);
    EXPECT_EQ(probe(good), for_held::fail);
  }
}

TEST_F(Retry, AnOutageIsWaitedOutWithProbesAlone) {
  last_action(good);
  last_action(server_error);
  EXPECT_EQ(probe(server_error), for_held::wait);
  call_record later;
  EXPECT_EQ(decide(server_error, later).action, retry_decision::hold);
  EXPECT_EQ(later.retries_used, 0);
  EXPECT_GT(policy_.time_left(now_), 29min);
  EXPECT_EQ(probe(good), for_held::send_all);
  EXPECT_FALSE(policy_.is_down());
}

TEST_F(Retry, PatienceEnds) {
  last_action(good);
  const instant began = now_ + 1s;
  last_action(server_error);
  while (probe(server_error) == for_held::wait) {
  }
  EXPECT_EQ(to_ms(now_ - began) / 1000, 1800);
  EXPECT_EQ(policy_.cause(), "HTTP 500");
}

TEST_F(Retry, AKeyThatIsRevokedIsNoOutage) {
  last_action(good);
  last_action(by_status(403));
  EXPECT_EQ(probe(by_status(403)), for_held::halt);
}

TEST_F(Retry, FiftyRowsWithNoneAnsweredAreAnOutageWhateverTheProbeSays) {
  last_action(good);
  for (int row = 1; row < 50; ++row) {
    last_action(server_error);
    EXPECT_EQ(probe(good), for_held::fail);
  }
  last_action(server_error);
  EXPECT_EQ(probe(good), for_held::send_one);
  EXPECT_TRUE(policy_.is_down());
  last_action(good);
  EXPECT_EQ(policy_.next_for_held(), for_held::send_all);
}

TEST_F(Retry, TrialsAfterALongOutageStartAtShortWaits) {
  last_action(good);
  for (int row = 0; row < 50; ++row) {
    last_action(server_error);
    EXPECT_EQ(probe(server_error), for_held::wait);
  }
  EXPECT_EQ(policy_.next_probe() - now_, 15s);
  for (const duration wait : {1s, 2s, 4s, 8s, 15s}) {
    EXPECT_EQ(probe(good), for_held::send_one);
    EXPECT_EQ(policy_.next_probe() - now_, wait);
  }
}

TEST_F(Retry, AWaitBeyondThePatienceIsSettledByAProbe) {
  const call_result tomorrow{.status = call_status::throttled, .retry_after = 24h};
  EXPECT_EQ(last_action(tomorrow), retry_decision::hold);
  EXPECT_EQ(probe(good), for_held::fail);
  EXPECT_EQ(last_action(tomorrow), retry_decision::hold);
  EXPECT_EQ(probe(slow_down), for_held::halt);
}

TEST_F(Retry, ARowThatIsAlwaysThrottledWaitsAloneForThePatience) {
  policy_.limits.patience = 20s;
  call_record call;
  int attempts = 1;
  for (; decide(slow_down, call).action == retry_decision::retry; ++attempts) {
    last_action(good);
  }
  EXPECT_EQ(attempts, 11);
  EXPECT_EQ(policy_.next_probe(), never);
}

TEST_F(Retry, RejectionsHaltOnlyWhenAHundredComeBeforeAnyReply) {
  for (int call = 1; call < 100; ++call) {
    EXPECT_EQ(last_action(bad_request), retry_decision::answer);
  }
  EXPECT_EQ(last_action(bad_request), retry_decision::halt);
  EXPECT_EQ(last_action(good), retry_decision::answer);
  for (int call = 0; call < 200; ++call) {
    EXPECT_EQ(last_action(bad_request), retry_decision::answer);
  }
}

}  // namespace
}  // namespace mkfan
