#pragma once

#include "runtime/interpreter/prompt.hpp"

/// Which of a context's keys vary from branch to branch. A prompt is shared up to the first that it shows.
/// A wrong guess here costs money and nothing else: it is no part of a request's identity.
namespace mkfan {

/// For the machine that `state` calls in a branch: the inputs that vary, and all that its own states give.
[[nodiscard]] key_set varying_in_callee(const machine_state& state, const scope& names,
                                        const machine& callee);

/// Whether a fan-out inside a branch should share that branch's values among its own branches, as with many
/// questions on one document. A call has one cache point, so it goes after them only if they outweigh what
/// the whole run shares.
[[nodiscard]] bool shares_own_values(const machine_state& state, const value_map& context,
                                     const key_set& varying);

}  // namespace mkfan
