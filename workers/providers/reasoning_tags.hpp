#pragma once

#include "runtime/interpreter/calls.hpp"

namespace mkfan {

/// Moves the reasoning that a server left at the head of `reply.text` into `reply.reasoning`. A block that
/// is never closed leaves no answer. Tags that the prompt has are the user's, and stay. Idempotent.
void separate_reasoning(call_result& reply, const model_call& call);

}  // namespace mkfan
