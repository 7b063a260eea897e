#include "workers/config/prices.hpp"

#include <gtest/gtest.h>

#include "runtime/value/json.hpp"
#include "workers/config/config.hpp"

namespace mkfan {
namespace {

provider_config with_prices(provider_config provider, std::string_view prices) {
  read_prices(parse_json(prices).value(), provider);
  return provider;
}

TEST(Prices, TheCatalogueHasEveryModelOfTheDefaultConfig) {
  const value defaults = parse_yaml(std::string{default_config_text()}, "defaults").root;
  for (const auto& [name, block] : defaults["providers"].entries()) {
    for (const auto& [tier, model] : block["tiers"].entries()) {
      EXPECT_EQ(find_price({.name = name}, model.text(), {}) != nullptr, name != "local") << model.text();
    }
  }
}

TEST(Prices, AModelIsFoundByItsWholeNameOrThatWithADate) {
  const provider_config openai{.name = "openai"};
  EXPECT_NE(find_price(openai, "gpt-4o-mini-2031-01-02", {}), nullptr);
  EXPECT_NE(find_price(openai, "gpt-4o-mini-20310102", {}), nullptr);
  EXPECT_EQ(find_price(openai, "gpt-4o-mini-pro", {}), nullptr);
  EXPECT_EQ(find_price({.name = "gateway"}, "gpt-4o-mini", {}), nullptr);
  EXPECT_EQ(context_window(openai, "gpt-4o-mini"), 128'000);
}

TEST(Prices, TheCatalogueKnowsOnlyTheStandardService) {
  const provider_config openai{.name = "openai"};
  EXPECT_NE(find_price(openai, "gpt-4o-mini", {{"service_tier", "default"}}), nullptr);
  EXPECT_EQ(find_price(openai, "gpt-4o-mini", {{"service_tier", "priority"}}), nullptr);
}

TEST(Prices, TheConfigWins) {
  const provider_config openai =
      with_prices({.name = "openai"}, R"({"gpt-4o-mini": {"input": 7, "output": 8}})");
  const token_price& price = find_price(openai, "gpt-4o-mini", {})->usual;
  EXPECT_EQ(price.input, 7);
  EXPECT_EQ(price.cached_input, 7);
  EXPECT_EQ(price.cache_write, 7);
}

TEST(Prices, AKnownSurchargeOnWritesNeedNotBeStated) {
  const provider_config gateway =
      with_prices({.protocol = provider_protocol::anthropic}, R"({"m": {"input": 4, "output": 8}})");
  EXPECT_EQ(gateway.prices.at("m").usual.cache_write, 5);
}

TEST(Prices, LengthTiersComeInAnyOrderAndKeepTheCachesRatios) {
  const model_price price =
      with_prices({}, R"({"m": {"input": 4, "output": 8, "cached_input": 1, "long_prompts": [
      {"above": 200, "input": 16, "output": 9}, {"above": 100, "input": 8, "output": 9}]}})")
          .prices.at("m");
  EXPECT_EQ(price.at(150, {}).cached_input, 2);
  EXPECT_EQ(price.at(250, {}).input, 16);
}

}  // namespace
}  // namespace mkfan
