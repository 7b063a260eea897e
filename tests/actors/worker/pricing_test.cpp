#include "actors/worker/pricing.hpp"

#include <gtest/gtest.h>

#include "actors/worker/backend_factory.hpp"
#include "wire/journal/excess.hpp"

namespace mkfan {
namespace {

class Pricing : public testing::Test {
protected:
  Pricing() {
    provider.tiers.fill({"m", {{"max_tokens", 100}}});
    provider.prices["m"] = {{.input = 4, .output = 10, .cached_input = 1, .cache_write = 5}};
  }

  /// The charge, in millionths of a dollar.
  std::int64_t book(call_result result, lane way = lane::live, std::optional<instant> when = instant{0}) {
    book_attempt(totals, provider, call, result, way, when);
    return result.nano_usd.value_or(-1000) / 1000;
  }

  provider_config provider{.name = "test"};
  model_call call{.user = std::string(936, 'x')};  ///< At worst 1,000 tokens.
  pb::Session totals;
};

TEST_F(Pricing, AQuoteIsTheDearestClassTierAndHourThatTheCallCouldReach) {
  EXPECT_EQ(quote_for(provider, call, lane::live).input_nano_usd(), 5'000'000);
  provider.prices["m"].rules = {{.price = {8, 10}, .above = 999},
                                {.price = {4, 30}, .daily_until = std::chrono::hours{1}},
                                {.price = {99, 99}, .above = 1000}};
  const pb::Quote half = quote_for(provider, call, lane::batch);
  EXPECT_EQ(half.input_nano_usd(), 4'000'000);
  EXPECT_EQ(half.output_nano_usd(), 1'500'000);
}

TEST_F(Pricing, TheHourOfTheReplyDecidesAndWithoutOneThePeak) {
  provider.prices["m"].rules = {{.price = {8, 20}, .daily_until = std::chrono::hours{1}}};
  EXPECT_EQ(book({.usage = {100, 0}}, lane::live, std::chrono::hours{1}), 400);
  EXPECT_EQ(book({.usage = {100, 0}}, lane::live, std::chrono::minutes{59}), 800);
  EXPECT_EQ(book({.usage = {100, 0}}, lane::live, std::nullopt), 800);
}

TEST_F(Pricing, TheChargeAndTheSavingsAddUpToThePlainBill) {
  call.rows = 10;
  call.unpacked_bytes = 5 * call.user.size();
  EXPECT_EQ(book({.usage = {.input = 200, .output = 80, .cached = 100}}, lane::batch), 650);
  const pb::Savings& saved = totals.billed().saved();
  EXPECT_EQ(saved.batch(), 650'000);
  EXPECT_EQ(saved.prefix_cache(), 300'000);
  EXPECT_EQ(totals.billed().nano_usd() + saved.pack() + saved.prefix_cache() + saved.batch(),
            (1000 * 4 + 50 * 10) * 1000);
}

TEST_F(Pricing, APackThatWasCutOffIsALoss) {
  call.rows = 10;
  call.unpacked_bytes = 5 * call.user.size();
  EXPECT_EQ(book({.truncated = true, .usage = {100, 0}}), 400);
  EXPECT_EQ(totals.billed().saved().pack(), -400'000);
}

TEST_F(Pricing, AHitSavesAPlainCallAndCostsNothing) {
  call_result reply{.usage = {.input = 100, .output = 1, .cached = 100}, .nano_usd = 7};
  book_cache_hit(totals, provider, call, reply, {});
  EXPECT_EQ(totals.billed().saved().cache(), 410'000);
  EXPECT_EQ(totals.billed().nano_usd(), 0);
  EXPECT_EQ(reply.nano_usd, 0);
}

TEST_F(Pricing, AStatedChargeWinsAndRaisesLaterReservations) {
  EXPECT_EQ(book({.usage = {10, 1}, .nano_usd = 9'000'000}), 9000);
  EXPECT_EQ(find_excess(totals.excesses(), "m").value_or(cost{}).nano_usd, 3'000'000);
}

TEST_F(Pricing, OnlyAPriceOrAStatedChargeMakesTokensPriced) {
  provider.prices.clear();
  book({.usage = {10, 1}});
  book({.usage = {20, 2}, .nano_usd = 0});
  EXPECT_EQ(totals.billed().priced_tokens(), 22);
}

TEST_F(Pricing, TheCatalogueIsNoPartOfWhatWorkersMustAgreeOn) {
  provider.prices.clear();
  provider.tiers.fill({"gpt-4o-mini"});
  const pb::Pin unknown = pin_of(provider);
  provider.name = "openai";
  const pb::Pin known = pin_of(provider);
  EXPECT_FALSE(unknown.priced());
  EXPECT_TRUE(known.priced());
  EXPECT_EQ(known.settings(), unknown.settings());
}

TEST_F(Pricing, APinSpellsTwoPricesAsStoredRunsDo) {
  provider.stated_prices = value_map{{"m", value_map{{"input", 4}, {"output", 10}}}};
  EXPECT_NE(pin_of(provider).settings().find("[4.0,"), std::string::npos);
  provider.stated_prices = value_map{{"m", value_map{{"input", 4}, {"output", 10}, {"cached_input", 1}}}};
  EXPECT_NE(pin_of(provider).settings().find("cached_input"), std::string::npos);
}

}  // namespace
}  // namespace mkfan
