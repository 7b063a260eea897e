#include "client/estimate/estimate.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/human.hpp"
#include "client/estimate/walk.hpp"
#include "workers/config/prices.hpp"

namespace mkfan {
namespace {

/// Counts are rounded outwards, but not for the error of summing fractions.
demand rounded(bound end, demand amount) {
  constexpr double error = 1e-4;
  for (const auto count : {&demand::calls, &demand::input_tokens, &demand::output_tokens}) {
    amount.*count = end == bound::low ? std::floor(amount.*count + error) : std::ceil(amount.*count - error);
  }
  return amount;
}

std::vector<std::string> assumptions_of(const estimate_request& asked, const walk_result& walked) {
  const model_notes& high = walked.notes;
  std::vector<std::string> lines;
  for (const pilot_fan_out* measured : walked.scaled_up) {
    lines.push_back(fmt::format("State '{}' is scaled up from {} of the pilot.", measured->state,
                                counted(measured->branches.size(), "branch", "branches")));
  }
  if (high.longest_reply > 0) {
    lines.push_back(fmt::format(
        "{} reply takes from 1 to {} tokens, {}.", lines.empty() ? "A" : "Any other",
        human_count(static_cast<std::uint64_t>(high.longest_reply)),
        asked.reply_tokens ? asked.word(advise("by-reply-tokens")) : "the most that max_tokens allows"));
  }
  if (high.longest_list > 0) {
    lines.push_back(fmt::format("A list that the model writes has from 1 to {} items.", high.longest_list));
  }
  if (high.guessed_lists) {
    lines.push_back(fmt::format(
        "On what a model has written, a filter keeps from no row to all, and there are 1 to {} groups.",
        most_list_items));
  }
  lines.push_back(fmt::format("{} at once, and none fails or comes from {}.",
                              counted(asked.concurrency, "call runs", "calls run"),
                              asked.savings.cache ? "the cache of an earlier run" : "the cache"));
  if (const std::optional<agreement_terms>& terms = asked.top.rules.agreement) {
    lines.push_back(
        fmt::format("In state '{}', every row gets a cheap answer. Its own tier then answers only the sample "
                    "at the low end, and every row at the high end.",
                    terms->state));
  }
  if (high.uses_catalogue) {
    lines.push_back(fmt::format("The built-in prices are those of {}.", catalogue_date()));
  }
  return lines;
}

std::vector<std::string> warnings_of(const estimate_request& asked, const walk_result& high) {
  std::vector<std::string> lines;
  for (const provider_config& each : asked.routes.providers) {
    if (asked.savings.batch && !each.batch.is_offered && each.role != provider_role::fallback &&
        !each.models().empty()) {
      lines.push_back(
          fmt::format("provider '{}' takes no batches, so these figures are for live calls", each.name));
    }
  }
  for (const auto& [state, warning] : high.notes.misfits) {
    lines.push_back(warning);
  }
  if (!high.notes.unpriced.empty()) {
    lines.push_back(fmt::format("no price is known for '{}'; add it to the provider's prices in runtime.yaml",
                                fmt::join(high.notes.unpriced, "', '")));
  }
  if (!high.endless_machine.empty()) {
    lines.push_back(
        fmt::format("'{}' can loop for more than the {} states that were followed, and so pass the "
                    "high end; give the loop a max_visits",
                    high.endless_machine, most_turns));
  }
  if (!high.notes.overflow.empty()) {
    lines.push_back("with long replies the run halts with prompt-overflow: " + high.notes.overflow);
  }
  return lines;
}

saving_advice advice_for(estimate_request asked, const estimate& as_asked, const saving_chances& chances,
                         list_memo& lists) {
  std::map<saving_mix, priced_mix> known{
      {asked.savings, {asked.savings, as_asked.low.usd, as_asked.high.usd}}};
  return advise_savings(chances, [&](const saving_mix& mix) {
    if (!known.contains(mix)) {
      asked.savings = mix;
      const double low = walk_routes(asked, bound::low, lists).total.usd;
      const double high = walk_routes(asked, bound::high, lists).total.usd;
      known[mix] = {mix, std::min(low, high), std::max(low, high)};
    }
    return known[mix];
  });
}

estimate estimate_with(const estimate_request& asked, list_memo& lists) {
  const walk_result low = walk_routes(asked, bound::low, lists);
  if (!low.halt.empty() && !asked.top.rules.auto_budget) {
    estimate_request funded = asked;
    funded.top.rules.auto_budget = true;
    // The price of a run that halts at once helps nobody.
    if (walk_routes(funded, bound::low, lists).halt.empty()) {
      estimate expected = estimate_with(funded, lists);
      expected.warnings.push_back(asked.word(advise("figures-for-auto-budget", {{"halt", low.halt}})));
      return expected;
    }
  }
  const walk_result high = walk_routes(asked, bound::high, lists);
  // Long replies can halt a route that short ones finish, so neither walk is sure to be the greater.
  estimate expected{.low = rounded(bound::low, extreme(bound::low, low.total, high.total)),
                    .high = rounded(bound::high, extreme(bound::high, low.total, high.total)),
                    .priced = high.notes.unpriced.empty(),
                    .savings = asked.savings,
                    .assumptions = assumptions_of(asked, high),
                    .warnings = warnings_of(asked, high)};
  if (!low.halt.empty()) {
    expected.warnings.push_back("on every route that was tried, the run or a branch halts with " + low.halt);
  }
  if (expected.priced && !asked.top.rules.agreement) {  // Its bill turns on the answers more than on a mix.
    expected.advice = advice_for(asked, expected, high.notes.chances, lists);
  }
  return expected;
}

}  // namespace

estimate estimate_run(const estimate_request& asked, chunk_source& chunks) {
  list_memo lists{chunks};
  return estimate_with(asked, lists);
}

}  // namespace mkfan
