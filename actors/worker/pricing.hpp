#pragma once

#include "wire/proto/journal.pb.h"
#include "workers/config/provider_config.hpp"

/// What one call may cost at a provider, and what it did.
namespace mkfan {

enum class lane { live, batch };

/// The call's worst case. It has no `bytes`.
[[nodiscard]] pb::Quote quote_for(const provider_config& provider, const model_call& call, lane way);

/// Adds what the attempt was billed to `totals`, with any excess over its worst case, and sets its charge.
void book_attempt(pb::Session& totals, const provider_config& provider, const model_call& call,
                  call_result& result, lane way);

}  // namespace mkfan
