#pragma once

#include "runtime/interpreter/requests.hpp"

/// Some servers drop a part of a long prompt, and answer as usual. A worker that suspects this marks the
/// reply as doubted. The task stores it like any other, and then asks for a probe: the same prompt with
/// padding, whose count of tokens must be higher. The answer to that is `ok`, or a failure that replaces the
/// reply.
namespace mkfan {

/// Of both messages, without the fences.
[[nodiscard]] std::size_t prompt_bytes(const model_request& request);
/// Turns the request that got the doubted `reply` into its probe.
void make_probe(model_request& request, call_result reply);
/// What the doubted reply comes to, given the answer to its probe. It has the tokens of both.
[[nodiscard]] call_result resolve_doubt(call_result doubted, call_result probe);

/// The reply that the task goes on with after `answer`; nothing while that is in doubt.
[[nodiscard]] std::optional<call_result> settled_reply(const model_request& request,
                                                       const call_result& answer);

}  // namespace mkfan
