#pragma once

#include "runtime/interpreter/calls.hpp"
#include "workers/config/provider_config.hpp"

namespace mkfan {

/// Says how an `ok` reply to `call` ended, from its finish reason: filtered (the status becomes `refused`),
/// `truncated`, `broken_off` or whole. Moves any reasoning at the head of its text into `reasoning`.
/// An empty text stays `ok`: what follows is for the interpreter to decide. Pure and idempotent.
void read_ending(call_result& reply, const model_call& call, const provider_config& provider);

}  // namespace mkfan
