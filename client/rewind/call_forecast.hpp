#pragma once

#include "client/rewind/rewind.hpp"

/// What a retry will buy, found by rehearsing it. Nothing is called, and nothing is stored.
namespace mkfan {

struct retry_forecast {
  std::uint64_t branches = 0;     ///< The failed ones that it redoes.
  std::uint64_t calls = 0;        ///< To models, in all. A new reply is taken to differ from the old.
  std::uint64_t later_calls = 0;  ///< Of those, for the states that follow the redone branches.
  std::optional<double> cost_usd;
};

/// Of a plan whose seeds are stored, under these limits.
[[nodiscard]] retry_forecast forecast_plan(const run_store& store, const run_reader& reader,
                                           const rewind_plan& planned, const pb::Limits& limits);

/// Of a retry that changes no rule. @throws input_error for a live run, or a cause that no failure has.
[[nodiscard]] retry_forecast forecast_retry(const run_store& store, const std::string& run,
                                            const cause_filter& only);

/// `{branches, calls, later_calls, cost_usd}`
[[nodiscard]] value_map to_document(const retry_forecast& expected);

}  // namespace mkfan
