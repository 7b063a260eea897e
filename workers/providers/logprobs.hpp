#pragma once

#include "runtime/interpreter/calls.hpp"

/// How sure a model was of its answer.
namespace mkfan {

/// A pack's log probabilities are not told apart by row.
[[nodiscard]] inline bool wants_logprobs(const model_call& call) {
  return call.rated_field && call.rows == 1;
}

/// From a list of `{token, logprob}`. None if any is not that.
[[nodiscard]] std::vector<rated_token> read_rated_tokens(const value& listed);

/// Sums into `reply.logprob` the tokens that spell the call's rated field, or else all that follow the
/// model's reasoning, and drops the tokens.
void rate_reply(call_result& reply, const model_call& call);

}  // namespace mkfan
