#include "runtime/schedule/balancer.hpp"

#include <gmock/gmock.h>

namespace mkfan {
namespace {

using namespace std::chrono_literals;

class Balancer : public testing::Test {
protected:
  balancer::pick start(const std::vector<std::size_t>& tried = {}) { return pool.start(tried, now).value(); }

  const call_result refused_connection{.status = call_status::transient, .delivered = delivery::not_sent};
  const call_result unavailable{.status = call_status::transient, .http_status = 503};
  balancer pool{2};
  instant now = 1h;
};

TEST_F(Balancer, ChoosesTheLeastBusyAndTakesTurnsAmongEquals) {
  const balancer::pick first = start();
  pool.finish(first, {}, now);
  EXPECT_EQ(start().endpoint, 1);
  for (int call = 0; call < 3; ++call) {
    const balancer::pick next = start();
    EXPECT_EQ(next.endpoint, 0);
    pool.finish(next, {}, now);
  }
}

TEST_F(Balancer, LeavesOutADeadEndpointButForOneTrialAtATime) {
  EXPECT_EQ(pool.finish(start(), refused_connection, now), balancer::change::left_out);
  EXPECT_EQ(start().endpoint, 1);
  EXPECT_EQ(start().endpoint, 1);
  now += 1s;
  const balancer::pick trial = start();
  EXPECT_TRUE(trial.is_trial);
  EXPECT_EQ(start().endpoint, 1);
  pool.finish(trial, unavailable, now);
  now += 1s;
  EXPECT_EQ(start().endpoint, 1);
  now += 1s;
  EXPECT_EQ(pool.finish(start(), {}, now), balancer::change::back);
  EXPECT_EQ(start().endpoint, 0);
}

TEST_F(Balancer, TakesOnlyAStreakOfErrorsForTheEndpointsFault) {
  for (const call_result& result : {unavailable, unavailable, call_result{}, unavailable, unavailable}) {
    EXPECT_EQ(pool.finish(start({1}), result, now), balancer::change::none);
  }
  EXPECT_EQ(pool.finish(start({1}), unavailable, now), balancer::change::left_out);
}

TEST_F(Balancer, StillTriesEachOnceWhenAllAreLeftOut) {
  pool.finish(start(), refused_connection, now);
  pool.finish(start(), refused_connection, now);
  EXPECT_EQ(start().endpoint, 0);
  EXPECT_EQ(start({0}).endpoint, 1);
  EXPECT_FALSE(pool.start({0, 1}, now));
}

TEST_F(Balancer, PassesOnNoCallThatMayHaveBeenBilled) {
  EXPECT_TRUE(balancer::may_pass_on({}, refused_connection));
  EXPECT_FALSE(balancer::may_pass_on({}, unavailable));
  EXPECT_TRUE(balancer::may_pass_on({.is_trial = true}, unavailable));
  EXPECT_FALSE(balancer::may_pass_on({.is_trial = true},
                                     {.status = call_status::transient, .delivered = delivery::unknown}));
}

}  // namespace
}  // namespace mkfan
