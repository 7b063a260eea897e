#include "runtime/schedule/cost.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace mkfan {
namespace {

TEST(Cost, TheWorstCaseTakesEveryByteForAToken) {
  const model_call call{.system = "12345", .user = "東京"};
  EXPECT_GE(worst_usage(call, {}, 4096).input, 11);
  EXPECT_EQ(worst_usage(call, {}, 4096).output, 4096);
  EXPECT_GE(worst_usage(call, {{"tools", std::string(5000, 'x')}}, 4096).input, 5011);
  EXPECT_GE(worst_usage({.schema = value_map{{"title", std::string(5000, 'x')}}}, {}, 4096).input, 5000);
  EXPECT_EQ(likely_usage(call, 50), (token_usage{3, 50}));
}

TEST(Cost, EitherCapStopsACall) {
  const cost_cap cap{.tokens = 100, .nano_usd = 500};
  EXPECT_TRUE(cap.has_room({99, 499}));
  EXPECT_FALSE(cap.has_room({100, 0}));
  EXPECT_FALSE(cap.has_room({0, 500}));
  EXPECT_TRUE(cost_cap{}.has_room({1'000'000'000, 1'000'000'000}));
}

RC_GTEST_PROP(Cost, AdmittingByTheWorstCasePassesTheCapByOneCallAtMost, ()) {
  constexpr std::int64_t worst = 40;
  const auto limit = *rc::gen::inRange<std::int64_t>(1, 2000);
  const cost_cap cap{.tokens = limit};
  std::int64_t spent = 0;
  std::int64_t in_flight = 0;
  do {
    while (cap.has_room({spent + in_flight * worst})) {
      ++in_flight;
    }
    --in_flight;
    spent += *rc::gen::inRange<std::int64_t>(1, worst + 1);
  } while (in_flight > 0 || cap.has_room({spent}));
  RC_ASSERT(spent >= limit);
  RC_ASSERT(spent < limit + worst);
}

}  // namespace
}  // namespace mkfan
