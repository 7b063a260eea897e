#include "actors/worker/bill.hpp"

#include "actors/worker/backend_factory.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan::working {
namespace {

/// Until the run has replies of its own to go by.
constexpr std::int64_t first_guess_of_output = 256;

void add(pb::Usage& total, token_usage tokens, std::int64_t nano_usd) {
  total.set_input_tokens(total.input_tokens() + tokens.input);
  total.set_output_tokens(total.output_tokens() + tokens.output);
  total.set_nano_usd(total.nano_usd() + nano_usd);
}

token_usage worst_usage_at(const provider_config& provider, const model_call& call) {
  return worst_usage(call, params_for(provider, call), output_cap(provider, call));
}

}  // namespace

cost bill::worst_cost(const model_call& call) const {
  return price_of(provider_, model_for(provider_, call)).of(worst_usage_at(provider_, call));
}

std::int64_t bill::likely_tokens(const model_call& call) const {
  const pb::Usage& billed = totals().billed();
  return likely_usage(
             call, billed.replies() > 0 ? billed.output_tokens() / billed.replies() : first_guess_of_output)
      .total();
}

void bill::book_probe(const model_call& call, const call_result& result) {
  const std::string& model = model_for(provider_, call);
  add(*totals().mutable_billed(), result.usage, price_of(provider_, model).of(result.usage).nano_usd);
  if (result.delivered == delivery::unknown) {
    const cost worst = worst_cost(call) + find_excess(excesses_, model).value_or(cost{});
    add(*totals().mutable_unconfirmed(), {worst.tokens, 0}, worst.nano_usd);
  }
}

void bill::book(const model_call& call, const call_result& result) {
  book_probe(call, result);
  if (result.status == call_status::ok || result.status == call_status::refused) {
    totals().mutable_billed()->set_replies(totals().billed().replies() + 1);
  }
  if (result.usage.total() > 0) {
    const std::string& model = model_for(provider_, call);
    raise_excess(*totals().mutable_excesses(), model,
                 price_of(provider_, model).of(excess_of(result.usage, worst_usage_at(provider_, call))));
  }
}

}  // namespace mkfan::working
