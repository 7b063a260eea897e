#pragma once

#include "wire/journal/excess.hpp"
#include "workers/config/provider_config.hpp"

/// What a session's attempts cost, and may cost.
namespace mkfan::working {

/// Without the model's excess, which the supervisor adds to a permit.
[[nodiscard]] cost worst_cost(const provider_config& provider, const model_call& call);
/// For pacing, by the replies that the session has had.
[[nodiscard]] std::int64_t likely_tokens(const pb::Session& totals, const model_call& call);

/// Adds an attempt to the totals. One of unknown delivery counts at its worst, with the run's `excesses`.
void book(pb::Session& totals, const provider_config& provider, const model_call& call,
          const call_result& result, const excess_list& excesses);
/// The same for a probe, whose reply is no work done, and tells nothing of what real calls cost.
void book_probe(pb::Session& totals, const provider_config& provider, const model_call& call,
                const call_result& result, const excess_list& excesses);

}  // namespace mkfan::working
