#include "actors/worker/pricing.hpp"

#include <cmath>

#include "wire/journal/excess.hpp"
#include "wire/journal/usage.hpp"
#include "workers/config/prices.hpp"
#include "workers/providers/prefix_cache.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {
namespace {

/// The key and the punctuation around each row's answer in a pack.
constexpr std::int64_t packed_frame_tokens = 3;

/// The prices that one call meets. A model that has none is free.
class call_prices {
public:
  call_prices(const provider_config& provider, const model_call& call, std::optional<instant> when = {})
      : price_{find_price(provider, model_for(provider, call), params_for(provider, call))}, when_{when} {}

  [[nodiscard]] bool are_known() const { return price_ != nullptr; }

  [[nodiscard]] token_price dearest(std::int64_t input_tokens) const {
    return are_known() ? price_->dearest(input_tokens) : token_price{};
  }
  [[nodiscard]] token_price at_length(std::int64_t input_tokens) const {
    return are_known() && when_ ? price_->at(input_tokens, *when_) : dearest(input_tokens);
  }
  [[nodiscard]] std::int64_t of(token_usage usage) const { return at_length(usage.input).of(usage).nano_usd; }
  [[nodiscard]] std::int64_t uncached(token_usage usage) const { return of({usage.input, usage.output}); }

private:
  const model_price* price_;
  std::optional<instant> when_;
};

std::int64_t scaled(std::int64_t amount, double factor) {
  return std::llround(static_cast<double>(amount) * factor);
}

std::int64_t in_lane(std::int64_t nano_usd, const provider_config& provider, lane way) {
  return way == lane::batch ? scaled(nano_usd, provider.batch.price_share) : nano_usd;
}

token_usage worst_at(const provider_config& provider, const model_call& call) {
  return worst_usage(call, params_for(provider, call), output_cap(provider, call));
}

/// What a pack's rows would have cost one by one, by the lengths of their prompts. A pack that brought no
/// whole answer has taken the place of nothing.
std::int64_t unpacked_cost(const call_prices& prices, const model_call& call, const call_result& result) {
  if (result.status != call_status::ok || result.truncated) {
    return 0;
  }
  const auto rows = static_cast<std::int64_t>(call.rows);
  const auto bytes = static_cast<double>(std::max<std::size_t>(1, call.system.size() + call.user.size()));
  const token_usage alone{scaled(result.usage.input, static_cast<double>(call.unpacked_bytes) / bytes),
                          std::max<std::int64_t>(0, result.usage.output - rows * packed_frame_tokens)};
  return prices.at_length(alone.input / rows).of(alone).nano_usd;
}

/// Each saving is worth what it takes off the bill that the ones before it have left, so that they add up.
pb::Usage savings_of(const call_prices& prices, const provider_config& provider, const model_call& call,
                     const call_result& result, lane way) {
  const std::int64_t uncached = prices.uncached(result.usage);
  const std::int64_t live = prices.of(result.usage);
  pb::Usage usage;
  if (call.rows > 1) {
    usage.mutable_saved()->set_pack(unpacked_cost(prices, call, result) - uncached);
  }
  if (live != uncached) {
    usage.mutable_saved()->set_prefix_cache(uncached - live);
  }
  if (way == lane::batch) {
    usage.mutable_saved()->set_batch(live - in_lane(live, provider, way));
  }
  return usage;
}

/// In tokens that the worst case did not foresee, or in a charge above the prices.
cost excess_over(token_usage worst, const call_prices& prices, const call_result& result) {
  const token_price dearest = prices.dearest(std::max(worst.input, result.usage.input));
  cost excess = dearest.most_for(excess_of(result.usage, worst));
  const std::int64_t reserved = prices.dearest(worst.input).most_for(worst).nano_usd;
  excess.nano_usd = std::max(excess.nano_usd, result.nano_usd.value_or(0) - reserved);
  return excess;
}

}  // namespace

pb::Quote quote_for(const provider_config& provider, const model_call& call, lane way) {
  const token_usage worst = worst_at(provider, call);
  const token_price price = call_prices{provider, call}.dearest(worst.input);
  pb::Quote quote;
  quote.set_calls(1);
  quote.set_input_tokens(worst.input);
  quote.set_output_tokens(worst.output);
  quote.set_input_nano_usd(in_lane(price.most_for({worst.input, 0}).nano_usd, provider, way));
  quote.set_output_nano_usd(in_lane(price.most_for({0, worst.output}).nano_usd, provider, way));
  quote.set_likely_input_tokens(likely_usage(call, 0).input);
  return quote;
}

void book_charge(pb::Session& totals, const provider_config& provider, const model_call& call,
                 call_result& result, lane way, std::optional<instant> when) {
  if (const call_prices prices{provider, call, when}; !result.nano_usd && prices.are_known()) {
    result.nano_usd = in_lane(prices.of(result.usage), provider, way);
  }
  pb::Usage billed;
  billed.set_input_tokens(result.usage.input);
  billed.set_output_tokens(result.usage.output);
  billed.set_cached_tokens(result.usage.cached);
  billed.set_cache_write_tokens(result.usage.cache_write);
  billed.set_forgone_tokens(forgone_tokens(provider, call, result.usage));
  billed.set_priced_tokens(result.nano_usd ? result.usage.total() : 0);
  billed.set_nano_usd(result.nano_usd.value_or(0));
  add_usage(*totals.mutable_billed(), billed);
}

void book_attempt(pb::Session& totals, const provider_config& provider, const model_call& call,
                  call_result& result, lane way, std::optional<instant> when) {
  book_charge(totals, provider, call, result, way, when);
  if (result.status == call_status::ok || result.status == call_status::refused) {
    totals.mutable_billed()->set_replies(totals.billed().replies() + 1);
  }
  if (result.usage.total() > 0) {
    const call_prices prices{provider, call, when};
    add_usage(*totals.mutable_billed(), savings_of(prices, provider, call, result, way));
    raise_excess(*totals.mutable_excesses(), ledger_name(provider, model_for(provider, call)),
                 excess_over(worst_at(provider, call), prices, result));
  }
}

void book_cache_hit(pb::Session& totals, const provider_config& provider, const model_call& call,
                    call_result& reply, instant when) {
  const call_prices prices{provider, call, when};
  const std::int64_t worth = prices.are_known() ? prices.uncached(reply.usage) : reply.nano_usd.value_or(0);
  if (worth > 0) {
    pb::Savings& saved = *totals.mutable_billed()->mutable_saved();
    saved.set_cache(saved.cache() + worth);
  }
  reply.nano_usd = 0;
}

}  // namespace mkfan
