#include "client/estimate/tariff.hpp"

#include <algorithm>
#include <cmath>

#include "workers/config/prices.hpp"
#include "workers/providers/prefix_cache.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {
namespace {

/// docs/costs.md lists these for users.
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

/// What a pack adds to each row's reply.
constexpr double pack_reply_tokens = 3;
constexpr double batch_seconds = 86'400;
/// The lines of a batch run in any order and at any time, so its cache is a matter of luck.
constexpr double most_misses_in_a_batch = 0.7;

/// The providers' documented minimums, or the largest of those that a family of models has.
double least_cached_tokens(const provider_config& provider, std::string_view model) {
  if (provider.name == "deepseek" || provider.name == "mistral") {
    return 64;
  }
  const bool needs_more = model.find("haiku") != model.npos || model.find("gemini") != model.npos;
  return needs_more ? 4096 : 1024;
}

double seconds_at(double amount, double per_minute) {
  return per_minute > 0 ? 60 * amount / per_minute : 0;
}

}  // namespace

std::int64_t tariff::reply_tokens(const model_call& call) const {
  const std::int64_t cap = output_cap(asked_.routes.provider_for(call), call);
  return end_ == bound::low ? 1 : std::min(cap, asked_.reply_tokens.value_or(cap));
}

std::size_t tariff::reply_bytes(const model_call& call) const {
  return static_cast<std::size_t>(reply_tokens(call)) * habits_at(end_).reply_bytes_per_token;
}

bool tariff::caches(const model_call& call, double bytes) const {
  const provider_config& provider = asked_.routes.provider_for(call);
  return bytes / likely_bytes_per_token >= least_cached_tokens(provider, model_for(provider, call));
}

demand tariff::of_call(const model_call& call, double prompt_bytes, const company& among) const {
  habits usual = habits_at(end_);
  if (asked_.measured_reply) {
    usual.prompt_bytes_per_token = likely_bytes_per_token;
  }
  const provider_config& provider = asked_.routes.provider_for(call);
  const auto packable = static_cast<double>(among.packable);
  const double rows = packable / std::ceil(packable / static_cast<double>(asked_.savings.pack));
  const bool asks_cache = asked_.savings.prefix_cache;
  auto shared_bytes =
      static_cast<double>(among.system_bytes + (asks_cache ? among.shared_bytes : among.unfenced_bytes));
  demand one{.calls = 1,
             .output_tokens = asked_.measured_reply.value_or(static_cast<double>(reply_tokens(call)))};
  if (rows > 1) {
    const auto system_bytes = static_cast<double>(among.system_bytes);
    shared_bytes = system_bytes + pack_instruction_bytes;
    prompt_bytes = shared_bytes + rows * (prompt_bytes - system_bytes + pack_frame_bytes);
    one.output_tokens = rows * (one.output_tokens + pack_reply_tokens);
  }
  one.input_tokens = prompt_bytes / usual.prompt_bytes_per_token + usual.template_tokens;
  for (const picture_part& part : call.pictures) {
    one.input_tokens +=
        static_cast<double>(end_ == bound::low ? std::min(likely_tokens(part.shown), least_picture_tokens)
                                               : worst_tokens(part.shown));
  }
  const bool batched = is_batched(provider, among);
  const bool may_cache =
      asks_cache || (end_ == bound::low && !needs_cache_point(provider, model_for(provider, call)));
  const bool is_cached = may_cache && among.in_fan_out && caches(call, shared_bytes);
  const double shared = is_cached ? shared_bytes / usual.prompt_bytes_per_token : 0;
  const double written =
      shared * std::clamp(rows / std::max(1.0, among.calls),
                          batched && end_ == bound::high ? most_misses_in_a_batch : 0, 1.0);
  one.usd = usd_of(call, one, shared - written, written) * (batched ? provider.batch.price_share : 1);

  const double seconds = provider.protocol == provider_protocol::sim
                             ? std::chrono::duration<double>{provider.latency}.count()
                             : usual.seconds_to_first_token + one.output_tokens / usual.tokens_per_second;
  one.call_seconds = batched ? 0 : seconds;
  one = one * (1 / rows);
  one.seconds = batched && end_ == bound::high ? batch_seconds : seconds;
  return one;
}

/// At worst, a deadline passes before any batch has ended.
bool tariff::is_batched(const provider_config& provider, const company& among) const {
  return asked_.savings.batch && provider.batch.is_offered && among.in_fan_out &&
         (end_ == bound::low || !asked_.batches_for);
}

double tariff::usd_of(const model_call& call, const demand& tokens, double read, double written) const {
  const provider_config& provider = asked_.routes.provider_for(call);
  const model_price* price = find_price(provider, model_for(provider, call), params_for(provider, call));
  if (price == nullptr) {
    return 0;
  }
  const auto at_hour = [&](int hour) {
    const token_price& rate =
        price->at(std::llround(std::min(tokens.input_tokens, 1e12)), asked_.now + std::chrono::hours{hour});
    return (rate.input * (tokens.input_tokens - read - written) + rate.cached_input * read +
            rate.cache_write * written + rate.output * tokens.output_tokens) /
           1e6;
  };
  double usd = at_hour(0);
  for (int hour = 1; hour <= 24 && !price->rules.empty(); ++hour) {
    usd = end_ == bound::low ? std::min(usd, at_hour(hour)) : std::max(usd, at_hour(hour));
  }
  return usd;
}

demand tariff::in_parallel(demand total, double slowest) const {
  if (total.calls == 0) {
    return total;
  }
  // The last call starts when the others have had their turn.
  const double calls_before = std::max(0.0, total.calls - 1);
  const double share_before = calls_before / total.calls;
  const double tokens_before = (total.input_tokens + total.output_tokens) * share_before;
  // How the calls divide among the providers is not known, so all meet the loosest limits, or the strictest.
  std::vector<double> shared;
  for (const route_chain& chain : asked_.routes.table.chains()) {
    const provider_limits& limits = asked_.routes.providers.at(chain.front()).limits;
    shared.push_back(std::max(seconds_at(calls_before, limits.requests_per_minute.value_or(0)),
                              seconds_at(tokens_before, limits.tokens_per_minute.value_or(0))));
  }
  const double queueing =
      std::max({total.call_seconds * share_before / static_cast<double>(asked_.concurrency),
                seconds_at(calls_before, asked_.requests_per_minute),
                seconds_at(tokens_before, asked_.tokens_per_minute),
                end_ == bound::low ? std::ranges::min(shared) : std::ranges::max(shared)});
  total.seconds = end_ == bound::low ? std::max(queueing, slowest) : queueing + slowest;
  return total;
}

}  // namespace mkfan
