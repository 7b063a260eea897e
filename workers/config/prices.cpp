#include "workers/config/prices.hpp"

#include <algorithm>

#include "base/embedded.hpp"
#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {

/// catalogue.jsonl, put here by the build.
const embedded_files& embedded_catalogue();

namespace {

/// `usual` gives the ratios to `input` of the classes that `stated` leaves out.
token_price read_token_price(const value& stated, const token_price& usual = {1}) {
  const double input = stated["input"].number_or(0);
  const auto of_class = [&](const char* name, double usual_price) {
    return stated[name].number_or(usual.input > 0 ? input * (usual_price / usual.input) : input);
  };
  return {input, stated["output"].number_or(0), of_class("cached_input", usual.cached_input),
          of_class("cache_write", usual.cache_write)};
}

price_rule read_rule(const value& stated) {
  price_rule rule{.price = read_token_price(stated),
                  .above = stated["above"].integer_or(0),
                  .since = std::chrono::days{stated["from_day"].integer_or(0)},
                  .on_weekdays_only = stated["weekdays"].truthy()};
  if (const value_list& span = stated["minutes"].items(); !span.empty()) {
    rule.daily_from = std::chrono::minutes{span.front().integer_or(0)};
    rule.daily_until = std::chrono::minutes{span.back().integer_or(0)};
  }
  return rule;
}

struct known_model {
  model_price price;
  std::int64_t window = 0;
};

struct catalogue {
  std::string date;
  std::map<std::string, std::map<std::string, known_model, std::less<>>, std::less<>> providers;
};

catalogue read_catalogue() {
  const std::vector<std::string> lines = split(trim(embedded_catalogue().front().content), '\n');
  catalogue read{parse_json(lines.front()).value()["date"].text()};
  for (auto line = lines.begin() + 1; line != lines.end(); ++line) {
    const value entry = parse_json(*line).value();
    const value_list& prices = entry["prices"].items();
    known_model model{{read_token_price(prices.front())}, entry["window"].integer_or(0)};
    std::transform(prices.begin() + 1, prices.end(), std::back_inserter(model.price.rules), read_rule);
    for (const value& name : entry["names"].items()) {
      read.providers[entry["provider"].text()][name.text()] = model;
    }
  }
  return read;
}

const catalogue& built_in() {
  static const catalogue read = read_catalogue();
  return read;
}

/// Without the date that names one snapshot of the model.
std::string_view undated(std::string_view model) {
  for (const std::string_view form : {"-20######", "-20##-##-##"}) {
    if (model.size() > form.size() &&
        std::equal(form.rbegin(), form.rend(), model.rbegin(), [](char wanted, char found) {
          return wanted == '#' ? found >= '0' && found <= '9' : wanted == found;
        })) {
      return model.substr(0, model.size() - form.size());
    }
  }
  return model;
}

const known_model* find_known(const provider_config& provider, std::string_view model) {
  const auto models = built_in().providers.find(provider.name);
  if (models == built_in().providers.end()) {
    return nullptr;
  }
  auto found = models->second.find(model);
  found = found != models->second.end() ? found : models->second.find(undated(model));
  return found != models->second.end() ? &found->second : nullptr;
}

/// A quicker or a slower service has prices of its own, and the catalogue has the standard ones.
bool asks_for_standard_service(const value_map& params) {
  return std::ranges::all_of(std::array{"service_tier", "speed"}, [&](const char* name) {
    const std::string& asked = params[name].text();
    return asked.empty() || asked == "auto" || asked == "default" || asked.starts_with("standard");
  });
}

/// A price that names no `cache_write` must not hide a surcharge that is known.
double write_surcharge(const provider_config& provider, std::string_view model) {
  constexpr double of_anthropic = 1.25;
  if (const known_model* known = find_known(provider, model)) {
    const token_price& usual = known->price.usual;
    return usual.input > 0 ? std::max(1.0, usual.cache_write / usual.input) : 1;
  }
  return provider.protocol == provider_protocol::anthropic ? of_anthropic : 1;
}

}  // namespace

const model_price* find_price(const provider_config& provider, std::string_view model,
                              const value_map& params) {
  if (const auto stated = provider.prices.find(model); stated != provider.prices.end()) {
    return &stated->second;
  }
  const known_model* known = find_known(provider, model);
  return known != nullptr && asks_for_standard_service(params) ? &known->price : nullptr;
}

std::optional<std::int64_t> context_window(const provider_config& provider, std::string_view model) {
  const known_model* known = find_known(provider, model);
  return known != nullptr && known->window > 0 ? std::optional{known->window} : std::nullopt;
}

const std::string& catalogue_date() {
  return built_in().date;
}

void read_prices(const value& prices, provider_config& provider) {
  provider.stated_prices = prices;
  for (const auto& [model, stated] : prices.entries()) {
    model_price& price = provider.prices[model];
    price = {read_token_price(stated, {.input = 1, .cache_write = write_surcharge(provider, model)})};
    for (const value& tier : stated["long_prompts"].items()) {
      price.rules.push_back({read_token_price(tier, price.usual), tier["above"].integer_or(0)});
    }
    std::ranges::stable_sort(price.rules, {}, &price_rule::above);
  }
}

}  // namespace mkfan
