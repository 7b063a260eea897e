#include "actors/worker/backend_factory.hpp"

#include <algorithm>

#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

value sorted(const value& content) {
  if (content.if_map() == nullptr) {
    return content;
  }
  std::vector<std::string> keys = content.entries().keys();
  std::sort(keys.begin(), keys.end());
  value_map ordered;
  for (const std::string& key : keys) {
    ordered.set(key, sorted(content[key]));
  }
  return ordered;
}

}  // namespace

pb::Pin pin_of(const provider_config& provider) {
  value_map settings;
  value_map prices;
  bool priced = true;
  const auto add_price = [&](const std::string& model) {
    if (const auto price = provider.prices.find(model); price != provider.prices.end()) {
      prices.set(model, value_list{price->second.input, price->second.output});
    } else if (!model.empty()) {
      priced = false;
    }
  };
  for (const model_tier tier : {model_tier::fast, model_tier::balanced, model_tier::reasoning}) {
    const tier_config& chosen = provider.tier(tier);
    settings.set(std::string{to_string(tier)}, value_map{{"model", chosen.model}, {"params", chosen.params}});
    add_price(chosen.model);
  }
  add_price(provider.judge);
  settings.set("judge", provider.judge);
  if (!provider.judge_params.empty()) {
    settings.set("judge_params", provider.judge_params);
  }
  settings.set("prices", prices);
  pb::Pin pin;
  pin.set_provider(provider.name);
  pin.set_settings(to_json(sorted(settings)));
  pin.set_priced(priced && !prices.empty());
  pin.set_simulated(provider.protocol == provider_protocol::sim);
  pin.set_takes_batches(provider.batch.is_offered);
  return pin;
}

token_price price_of(const provider_config& provider, std::string_view model) {
  const auto found = provider.prices.find(model);
  return found != provider.prices.end() ? found->second : token_price{};
}

}  // namespace mkfan
