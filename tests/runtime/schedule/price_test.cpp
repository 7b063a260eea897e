#include "runtime/schedule/price.hpp"

#include <gtest/gtest.h>

namespace mkfan {
namespace {

using std::chrono::hours;

constexpr instant a_thursday = std::chrono::days{20'818};

TEST(Price, IsExactInBillionthsOfADollar) {
  const cost billed = token_price{.input = 0.25, .output = 2}.of({1000, 10});
  EXPECT_EQ(billed.tokens, 1010);
  EXPECT_EQ(billed.nano_usd, 270'000);
}

TEST(Price, EachClassHasItsOwn) {
  const token_price price{.input = 4, .output = 10, .cached_input = 1, .cache_write = 5};
  const token_usage used{.input = 1000, .output = 1, .cached = 700, .cache_write = 200};
  EXPECT_EQ(price.of(used).nano_usd, (400 + 700 + 1000 + 10) * 1000);
  EXPECT_EQ(price.most_for(used).nano_usd, 5'010'000);
}

TEST(Price, ALongPromptPaysItsTierForEveryToken) {
  const model_price price{{1, 2}, {{.price = {3, 4}, .above = 100}, {.price = {5, 6}, .above = 200}}};
  EXPECT_EQ(price.at(100, a_thursday).input, 1);
  EXPECT_EQ(price.at(101, a_thursday).input, 3);
  EXPECT_EQ(price.at(201, a_thursday).output, 6);
  EXPECT_EQ(price.dearest(200).output, 4);
}

TEST(Price, APeakHoldsInItsHoursAndOnItsDays) {
  const model_price price{
      {1, 1},
      {{.price = {2, 2}, .daily_from = hours{22}, .daily_until = hours{2}, .on_weekdays_only = true}}};
  EXPECT_EQ(price.at(1, a_thursday + hours{1}).input, 2);
  EXPECT_EQ(price.at(1, a_thursday + hours{2}).input, 1);
  EXPECT_EQ(price.at(1, a_thursday + hours{22}).input, 2);
  EXPECT_EQ(price.at(1, a_thursday + hours{48 + 22}).input, 1);
  EXPECT_EQ(price.dearest(1).input, 2);
}

TEST(Price, ANewOneWaitsForItsDay) {
  const model_price price{{1, 1}, {{.price = {2, 2}, .since = a_thursday}}};
  EXPECT_EQ(price.at(1, a_thursday - hours{1}).input, 1);
  EXPECT_EQ(price.at(1, a_thursday).input, 2);
}

}  // namespace
}  // namespace mkfan
