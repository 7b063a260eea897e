#include "runtime/schedule/retry.hpp"

#include <gtest/gtest.h>

namespace mkfan {
namespace {

using namespace std::chrono_literals;

const call_result server_error{.status = call_status::transient, .http_status = 500};
const call_result no_connection{.status = call_status::transient, .delivered = delivery::not_sent};
const call_result bad_request{.status = call_status::failed, .http_status = 400};

class Retry : public testing::Test {
protected:
  retry_decision decide(const call_result& result, call_record& call, std::uint32_t retries = default_retries,
                        double jitter = 0) {
    now_ += 1s;
    return policy_.decide({result, now_ - 1ms, now_}, call, retries, jitter);
  }

  /// How a new call ends when every attempt at it has this result.
  auto last_action(const call_result& result, std::uint32_t retries = default_retries) {
    call_record call;
    retry_decision decision;
    do {
      decision = decide(result, call, retries);
    } while (decision.action == retry_decision::retry);
    return decision.action;
  }

private:
  retry_policy policy_;
  instant now_ = 1000h;
};

TEST_F(Retry, WaitsDoubleUpToEightSeconds) {
  call_record call;
  for (const duration wait : {500ms, 1000ms, 2000ms, 4000ms, 8000ms, 8000ms}) {
    EXPECT_EQ(decide(server_error, call, 100).wait, wait);
  }
  EXPECT_EQ(decide(server_error, call, 100, 0.5).wait, 7s);
}

TEST_F(Retry, RetryAfterIsObeyedWithinReason) {
  call_record call;
  EXPECT_EQ(decide({.status = call_status::transient, .retry_after = 30s}, call).wait, 30s);
  EXPECT_EQ(decide({.status = call_status::transient, .retry_after = 24h}, call).wait, 120s);
}

TEST_F(Retry, ThrottlingAndAdjustingUseNoRetry) {
  call_record call;
  for (const call_status status : {call_status::throttled, call_status::adjusted}) {
    EXPECT_EQ(decide({.status = status}, call, 0).action, retry_decision::retry);
  }
  EXPECT_EQ(call.retries_used, 0);
}

TEST_F(Retry, AProviderThatNeverAnsweredHaltsTheRun) {
  EXPECT_EQ(last_action({.status = call_status::fatal}), retry_decision::halt);
  EXPECT_EQ(last_action(no_connection, 0), retry_decision::halt);
  EXPECT_EQ(last_action(server_error), retry_decision::halt);
}

TEST_F(Retry, ACallThatFailsWhileOthersSucceedFailsAlone) {
  call_record call;
  EXPECT_EQ(decide(no_connection, call, 1).action, retry_decision::retry);
  EXPECT_EQ(last_action({.status = call_status::refused}), retry_decision::answer);
  EXPECT_EQ(decide(no_connection, call, 1).action, retry_decision::answer);
}

TEST_F(Retry, TheLastRowFailsAloneWhenItBreaksItsConnection) {
  EXPECT_EQ(last_action({}), retry_decision::answer);
  EXPECT_EQ(last_action({.status = call_status::transient, .delivered = delivery::unknown}),
            retry_decision::answer);
}

TEST_F(Retry, TenFailingCallsInARowAreAnOutage) {
  EXPECT_EQ(last_action({}), retry_decision::answer);
  for (int call = 1; call < 10; ++call) {
    EXPECT_EQ(last_action(server_error), retry_decision::answer);
  }
  EXPECT_EQ(last_action(server_error), retry_decision::halt);
}

TEST_F(Retry, RejectionsHaltOnlyWhenAHundredComeBeforeAnyReply) {
  for (int call = 1; call < 100; ++call) {
    EXPECT_EQ(last_action(bad_request), retry_decision::answer);
  }
  EXPECT_EQ(last_action(bad_request), retry_decision::halt);
  EXPECT_EQ(last_action({}), retry_decision::answer);
  for (int call = 0; call < 200; ++call) {
    EXPECT_EQ(last_action(bad_request), retry_decision::answer);
  }
}

}  // namespace
}  // namespace mkfan
