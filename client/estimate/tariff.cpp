#include "client/estimate/tariff.hpp"

#include <algorithm>
#include <cmath>

#include "workers/config/prices.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {
namespace {

/// docs/estimate.md lists these for users.
struct habits {
  double prompt_bytes_per_token;
  double template_tokens;
  std::size_t reply_bytes_per_token;
  double seconds_to_first_token;
  double tokens_per_second;
};

const habits& habits_at(bound end) {
  static constexpr habits low{6, 0, 2, 0.2, 200};
  static constexpr habits high{2, 16, 4, 2, 30};
  return end == bound::low ? low : high;
}

constexpr std::int64_t least_picture_tokens = 255;

double seconds_at(double amount, double per_minute) {
  return per_minute > 0 ? 60 * amount / per_minute : 0;
}

}  // namespace

std::int64_t tariff::reply_tokens(const model_call& call) const {
  const std::int64_t cap = output_cap(asked_.provider, call);
  return end_ == bound::low ? 1 : std::min(cap, asked_.reply_tokens.value_or(cap));
}

std::size_t tariff::reply_bytes(const model_call& call) const {
  return static_cast<std::size_t>(reply_tokens(call)) * habits_at(end_).reply_bytes_per_token;
}

demand tariff::of_call(const model_call& call, double prompt_bytes) const {
  const habits& usual = habits_at(end_);
  const provider_config& provider = asked_.provider;
  demand one{.calls = 1,
             .input_tokens = prompt_bytes / usual.prompt_bytes_per_token + usual.template_tokens,
             .output_tokens = static_cast<double>(reply_tokens(call))};
  for (const picture_part& part : call.pictures) {
    one.input_tokens +=
        static_cast<double>(end_ == bound::low ? std::min(likely_tokens(part.shown), least_picture_tokens)
                                               : worst_tokens(part.shown));
  }
  if (const model_price* price =
          find_price(provider, model_for(provider, call), params_for(provider, call))) {
    const token_price rate =
        end_ == bound::low ? price->usual : price->dearest(std::llround(one.input_tokens));
    one.usd = (rate.input * one.input_tokens + rate.output * one.output_tokens) / 1e6;
  }
  one.seconds = provider.protocol == provider_protocol::sim
                    ? std::chrono::duration<double>{provider.latency}.count()
                    : usual.seconds_to_first_token + one.output_tokens / usual.tokens_per_second;
  one.call_seconds = one.seconds;
  return one;
}

demand tariff::in_parallel(demand total, double slowest) const {
  if (total.calls == 0) {
    return total;
  }
  // The last call starts when the others have had their turn.
  const double calls_before = std::max(0.0, total.calls - 1);
  const double share_before = calls_before / total.calls;
  const double tokens_before = (total.input_tokens + total.output_tokens) * share_before;
  const provider_limits& shared = asked_.provider.limits;
  const double queueing =
      std::max({total.call_seconds * share_before / static_cast<double>(asked_.concurrency),
                seconds_at(calls_before, asked_.requests_per_minute),
                seconds_at(calls_before, shared.requests_per_minute.value_or(0)),
                seconds_at(tokens_before, asked_.tokens_per_minute),
                seconds_at(tokens_before, shared.tokens_per_minute.value_or(0))});
  total.seconds = end_ == bound::low ? std::max(queueing, slowest) : queueing + slowest;
  return total;
}

}  // namespace mkfan
