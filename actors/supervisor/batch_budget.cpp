#include "actors/supervisor/batch_budget.hpp"

#include <fmt/format.h>

#include <cmath>

#include "actors/supervisor/admission.hpp"
#include "runtime/schedule/rounds.hpp"

namespace mkfan::supervising {
namespace {

double real(std::int64_t amount) {
  return static_cast<double>(amount);
}

bool is_within(const std::optional<std::int64_t>& cap, std::int64_t amount) {
  return !cap || amount <= *cap;
}

}  // namespace

batch_budget::batch_budget(const run_state& run, const std::string& model)
    : run_{run},
      cap_{cap_of(run.head().limits())},
      committed_{run.money().committed()},
      excess_{find_excess(run.money().excesses(), model)} {}

pb::Quote batch_budget::reservation(pb::Quote calls) const {
  const cost excess = excess_.value_or(cost{});
  const auto count = static_cast<std::int64_t>(calls.calls());
  calls.set_input_tokens(calls.input_tokens() + count * excess.tokens);
  calls.set_input_nano_usd(calls.input_nano_usd() + count * excess.nano_usd);
  return calls;
}

bool batch_budget::covers(const pb::Quote& calls) const {
  const cost total = committed_ + cost_of(reservation(calls));
  return is_within(cap_.tokens, total.tokens) && is_within(cap_.nano_usd, total.nano_usd);
}

bool batch_budget::is_too_low_for(const pb::Quote& calls) const {
  const cost needed = cost_of(reservation(calls));
  const auto is_too_low = [](const std::optional<std::int64_t>& cap, std::int64_t used, std::int64_t more) {
    return cap && used + more > *cap && (used >= *cap || is_nearly_spent(real(*cap - used), real(*cap)));
  };
  return is_too_low(cap_.tokens, committed_.tokens, needed.tokens) ||
         is_too_low(cap_.nano_usd, committed_.nano_usd, needed.nano_usd);
}

std::optional<advice> batch_budget::objection_to_rounds(const pb::Quote& calls, int rounds_used) const {
  const pb::Usage& billed = run_.money().billed();
  const auto count = static_cast<double>(calls.calls());
  const double output_cap = real(calls.output_tokens()) / count;
  // The shares of their worst cases that the calls are likely to use, the output's by the replies so far.
  const double of_input =
      real(calls.likely_input_tokens()) / real(std::max<std::int64_t>(1, calls.input_tokens()));
  const double of_output = std::min(
      1.0, real(billed.output_tokens() + 1) / real(std::max<std::int64_t>(1, billed.replies())) / output_cap);

  const auto object = [&](const std::optional<std::int64_t>& cap, std::int64_t used, std::int64_t input,
                          std::int64_t output, std::int64_t excess, bool is_money) -> std::optional<advice> {
    const round_forecast rounds{
        .rounds_left = std::max(1, most_rounds - rounds_used),
        .cap = real(cap.value_or(0)),
        .room = real(cap.value_or(0) - used),
        .calls = count,
        .worst_input = real(input) / count + real(excess),
        .worst_output = real(output) / count,
        .likely = (real(input) * of_input + real(output) * of_output) / count + real(excess)};
    if (!cap || rounds.ends_in_time()) {
      return std::nullopt;
    }
    const double enough = rounds.cap_that_does();
    const std::string higher = is_money ? fmt::format("{:.2f}", std::ceil(enough / nanos_per_usd * 100) / 100)
                                        : fmt::format("{:.0f}", std::ceil(enough));
    // Half as much again as the usual reply, so that few are cut.
    const std::optional<double> share = rounds.output_share_that_does(of_output * 1.5);
    const double rows = std::max(1U, run_.head().limits().pack());
    const std::string lower = share
                                  ? fmt::format(", or set max_tokens to {:.0f} or less in the tier's params",
                                                std::max(1.0, std::floor(*share * output_cap / rows)))
                                  : "";
    return is_money ? advise("rounds-cost-cap", {{"cap", higher}, {"or", lower}})
                    : advise("rounds-token-cap", {{"cap", higher}, {"or", lower}});
  };
  const cost excess = excess_.value_or(cost{});
  const std::optional<advice> to_cost = object(cap_.nano_usd, committed_.nano_usd, calls.input_nano_usd(),
                                               calls.output_nano_usd(), excess.nano_usd, true);
  return to_cost ? to_cost
                 : object(cap_.tokens, committed_.tokens, calls.input_tokens(), calls.output_tokens(),
                          excess.tokens, false);
}

}  // namespace mkfan::supervising
