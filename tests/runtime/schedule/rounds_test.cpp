#include "runtime/schedule/rounds.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "runtime/schedule/batch_queue.hpp"

namespace mkfan {
namespace {

TEST(Rounds, ACapThatCoversTheWorstCaseTakesOne) {
  EXPECT_TRUE((round_forecast{.cap = 1000, .room = 1000, .calls = 10, .worst_output = 100, .likely = 1}
                   .ends_in_time()));
}

TEST(Rounds, FifteenAreInTimeAndSixteenAreNot) {
  round_forecast one_call_each{.cap = 100, .room = 100, .calls = 15, .worst_output = 60, .likely = 1};
  EXPECT_TRUE(one_call_each.ends_in_time());
  one_call_each.calls = 16;
  EXPECT_FALSE(one_call_each.ends_in_time());
}

TEST(Rounds, ARunThatSoonUsesUpItsCapEndsInTime) {
  EXPECT_TRUE((
      round_forecast{.cap = 1000, .room = 1000, .calls = 1e6, .worst_input = 4, .likely = 1}.ends_in_time()));
}

RC_GTEST_PROP(Rounds, TheAdviceEndsThemInTime, ()) {
  const double cap = *rc::gen::inRange(1000, 1'000'000);
  const round_forecast given{.cap = cap,
                             .room = cap,
                             .calls = static_cast<double>(*rc::gen::inRange(1, 100'000)),
                             .worst_input = static_cast<double>(*rc::gen::inRange(4, 40)),
                             .worst_output = static_cast<double>(*rc::gen::inRange(1, 4000)),
                             .likely = 2};
  round_forecast raised = given;
  raised.cap = raised.room = given.cap_that_does();
  RC_ASSERT(raised.ends_in_time());
  const std::optional<double> share = given.output_share_that_does(0.01);
  round_forecast shortened = given;
  shortened.worst_output *= share.value_or(0.0111);
  RC_ASSERT(shortened.ends_in_time() == share.has_value());
}

TEST(BatchQueue, KeepsAMarginBelowAStatedLimit) {
  EXPECT_EQ(queue_limit_after({.stated = 90'000, .refused = 5'000'000}), 81'000);
}

TEST(BatchQueue, FallsWhenItsEstimateWasLowButNotWithoutEnd) {
  EXPECT_EQ(queue_limit_after({.stated = 90'000, .assumed = 81'000, .refused = 80'000}), 60'000);
  EXPECT_EQ(queue_limit_after({.stated = 90'000, .assumed = 60'000, .refused = 400}), 22'500);
}

TEST(BatchQueue, WithNoStatedLimitKeepsToWhatWasTaken) {
  EXPECT_EQ(queue_limit_after({.refused = 50'000, .queued = 200'000}), 200'000);
  EXPECT_EQ(queue_limit_after({.refused = 50'000}), 25'000);
}

}  // namespace
}  // namespace mkfan
