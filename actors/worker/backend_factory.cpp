#include "actors/worker/backend_factory.hpp"

#include <algorithm>

#include "runtime/value/json.hpp"
#include "workers/config/prices.hpp"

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
  pb::Pin pin;
  const auto add_price = [&](const std::string& model, const value_map& params) {
    if (const auto price = provider.prices.find(model); price != provider.prices.end()) {
      const value& stated = provider.stated_prices[model];
      const token_price& usual = price->second.usual;
      prices.set(model, stated.entries().size() > 2 ? stated : value_list{usual.input, usual.output});
    } else if (find_price(provider, model, params) != nullptr) {
      pin.set_catalogue(catalogue_date());
    } else if (!model.empty()) {
      priced = false;
    }
  };
  for (const model_tier tier : {model_tier::fast, model_tier::balanced, model_tier::reasoning}) {
    const tier_config& chosen = provider.tier(tier);
    settings.set(std::string{to_string(tier)}, value_map{{"model", chosen.model}, {"params", chosen.params}});
    add_price(chosen.model, chosen.params);
    add_price(provider.judge.empty() ? chosen.model : provider.judge, provider.judge_params);
  }
  settings.set("judge", provider.judge);
  if (!provider.judge_params.empty()) {
    settings.set("judge_params", provider.judge_params);
  }
  settings.set("prices", prices);
  pin.set_provider(provider.name);
  pin.set_settings(to_json(sorted(settings)));
  pin.set_priced(priced && (!prices.empty() || !pin.catalogue().empty()));
  pin.set_simulated(provider.protocol == provider_protocol::sim);
  pin.set_takes_batches(provider.batch.is_offered);
  return pin;
}

pb::Pin pin_of(const run_backends& backends) {
  pb::Pin whole = pin_of(backends.routes.front().provider);
  if (backends.routes.size() == 1) {
    return whole;
  }
  whole.set_priced(true);
  value_list routes;
  for (const route& each : backends.routes) {
    const pb::Pin part = pin_of(each.provider);
    routes.emplace_back(value_map{{"provider", part.provider()},
                                  {"settings", parse_json(part.settings()).value_or(value{})}});
    whole.set_priced(whole.priced() && (part.priced() || each.provider.models().empty()));
    whole.set_catalogue(std::max(whole.catalogue(), part.catalogue()));
    whole.set_takes_batches(whole.takes_batches() ||
                            (part.takes_batches() && each.provider.role != provider_role::fallback));
  }
  value_list chains;
  for (const route_chain& chain : backends.table.chains()) {
    chains.emplace_back(value_list{chain.begin(), chain.end()});
  }
  whole.set_settings(to_json(value_map{{"routes", std::move(routes)}, {"chains", std::move(chains)}}));
  return whole;
}

}  // namespace mkfan
