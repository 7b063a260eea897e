#include "actors/worker/pricing.hpp"

#include <cmath>

#include "actors/worker/backend_factory.hpp"
#include "wire/journal/excess.hpp"
#include "wire/journal/usage.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {
namespace {

cost priced(const provider_config& provider, const model_call& call, token_usage usage, lane way) {
  cost full = price_of(provider, model_for(provider, call)).of(usage);
  if (way == lane::batch) {
    full.nano_usd = std::llround(static_cast<double>(full.nano_usd) * provider.batch.price_share);
  }
  return full;
}

token_usage worst_at(const provider_config& provider, const model_call& call) {
  return worst_usage(call, params_for(provider, call), output_cap(provider, call));
}

}  // namespace

pb::Quote quote_for(const provider_config& provider, const model_call& call, lane way) {
  const token_usage worst = worst_at(provider, call);
  pb::Quote quote;
  quote.set_calls(1);
  quote.set_input_tokens(worst.input);
  quote.set_output_tokens(worst.output);
  quote.set_input_nano_usd(priced(provider, call, {worst.input, 0}, way).nano_usd);
  quote.set_output_nano_usd(priced(provider, call, {0, worst.output}, way).nano_usd);
  quote.set_likely_input_tokens(likely_usage(call, 0).input);
  return quote;
}

void book_attempt(pb::Session& totals, const provider_config& provider, const model_call& call,
                  call_result& result, lane way) {
  result.nano_usd = priced(provider, call, result.usage, way).nano_usd;
  pb::Usage billed;
  billed.set_input_tokens(result.usage.input);
  billed.set_output_tokens(result.usage.output);
  billed.set_nano_usd(*result.nano_usd);
  billed.set_replies(result.status == call_status::ok || result.status == call_status::refused ? 1 : 0);
  add_usage(*totals.mutable_billed(), billed);
  if (result.usage.total() > 0) {
    raise_excess(*totals.mutable_excesses(), model_for(provider, call),
                 priced(provider, call, excess_of(result.usage, worst_at(provider, call)), lane::live));
  }
}

}  // namespace mkfan
