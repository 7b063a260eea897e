#include "actors/worker/bill.hpp"

#include "actors/worker/pricing.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan::working {
namespace {

/// Until the run has replies of its own to go by.
constexpr std::int64_t first_guess_of_output = 256;

}  // namespace

cost bill::worst_cost(const provider_config& provider, const model_call& call) {
  const pb::Quote worst = quote_for(provider, call, lane::live);
  return {worst.input_tokens() + worst.output_tokens(), worst.input_nano_usd() + worst.output_nano_usd()};
}

std::int64_t bill::likely_tokens(const model_call& call) const {
  const pb::Usage& billed = totals().billed();
  return likely_usage(
             call, billed.replies() > 0 ? billed.output_tokens() / billed.replies() : first_guess_of_output)
      .total();
}

void bill::book(const provider_config& provider, const model_call& call, call_result& result) {
  book_attempt(totals(), provider, call, result, lane::live, context_.now);
  book_if_unconfirmed(provider, call, result);
}

void bill::book_probe(const provider_config& provider, const model_call& call, call_result& result) {
  book_charge(totals(), provider, call, result, lane::live, context_.now);
  book_if_unconfirmed(provider, call, result);
}

void bill::book_hit(const provider_config& provider, const model_call& call, call_result& reply) {
  book_cache_hit(totals(), provider, call, reply, context_.now);
}

void bill::book_if_unconfirmed(const provider_config& provider, const model_call& call,
                               const call_result& result) {
  if (result.delivered == delivery::unknown) {
    const cost worst =
        worst_cost(provider, call) +
        find_excess(excesses_, ledger_name(provider, model_for(provider, call))).value_or(cost{});
    pb::Usage& total = *totals().mutable_unconfirmed();
    total.set_input_tokens(total.input_tokens() + worst.tokens);
    total.set_nano_usd(total.nano_usd() + worst.nano_usd);
  }
}

}  // namespace mkfan::working
