#include "runtime/schedule/price.hpp"

#include <algorithm>
#include <cmath>

namespace mkfan {
namespace {

bool is_in_force(const price_rule& rule, instant when) {
  const auto day = std::chrono::floor<std::chrono::days>(when);
  const bool is_weekday = std::chrono::weekday{std::chrono::sys_days{day}}.iso_encoding() <= 5;
  const bool has_begun = when - day >= rule.daily_from;
  const bool goes_on = when - day < rule.daily_until;
  return when >= rule.since && (is_weekday || !rule.on_weekdays_only) &&
         (rule.daily_from < rule.daily_until ? has_begun && goes_on : has_begun || goes_on);
}

}  // namespace

cost token_price::of(token_usage usage) const {
  constexpr double nanos_per_token_at_one_usd = nanos_per_usd / 1e6;
  const double usd_per_million = input * static_cast<double>(usage.input - usage.cached - usage.cache_write) +
                                 cached_input * static_cast<double>(usage.cached) +
                                 cache_write * static_cast<double>(usage.cache_write) +
                                 output * static_cast<double>(usage.output);
  return {usage.total(), std::llround(usd_per_million * nanos_per_token_at_one_usd)};
}

cost token_price::most_for(token_usage usage) const {
  return token_price{std::max({input, cached_input, cache_write}), output}.of({usage.input, usage.output});
}

const token_price& model_price::at(std::int64_t input_tokens, instant when) const {
  const auto found = std::find_if(rules.rbegin(), rules.rend(), [&](const price_rule& rule) {
    return (rule.above == 0 || input_tokens > rule.above) && is_in_force(rule, when);
  });
  return found != rules.rend() ? found->price : usual;
}

token_price model_price::dearest(std::int64_t input_tokens) const {
  token_price most = usual;
  for (const price_rule& rule : rules) {
    if (rule.above == 0 || input_tokens > rule.above) {
      for (const auto part : {&token_price::input, &token_price::output, &token_price::cached_input,
                              &token_price::cache_write}) {
        most.*part = std::max(most.*part, rule.price.*part);
      }
    }
  }
  return most;
}

}  // namespace mkfan
