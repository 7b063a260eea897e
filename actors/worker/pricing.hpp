#pragma once

#include "wire/proto/journal.pb.h"
#include "workers/config/provider_config.hpp"

/// What one call may cost at a provider, and what it did. Where no time is given, a price that depends on it
/// is taken at its highest.
namespace mkfan {

enum class lane { live, batch };

/// The call's worst case. It has no `bytes`.
[[nodiscard]] pb::Quote quote_for(const provider_config& provider, const model_call& call, lane way);

/// Adds what the attempt was billed and what it saved to `totals`, with any excess over its worst case, and
/// sets its charge, unless the reply has stated that or no price is known.
void book_attempt(pb::Session& totals, const provider_config& provider, const model_call& call,
                  call_result& result, lane way, std::optional<instant> when = {});

/// Adds only its tokens and its charge.
void book_charge(pb::Session& totals, const provider_config& provider, const model_call& call,
                 call_result& result, lane way, std::optional<instant> when);

/// Adds what `reply` would have cost as a plain call, had the cache not held it, and takes its charge away.
void book_cache_hit(pb::Session& totals, const provider_config& provider, const model_call& call,
                    call_result& reply, instant when);

}  // namespace mkfan
