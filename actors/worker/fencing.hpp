#pragma once

#include <functional>

#include "runtime/interpreter/requests.hpp"
#include "wire/proto/journal.pb.h"

namespace mkfan {

/// Gives `record` a fresh nonce, if the message has a fence.
void choose_nonce(const model_request& asked, const std::function<std::uint64_t()>& random, pb::Call& record);
/// For the prefix cache: notes in `record` what other calls begin with too. `run_uid` is random, and the same
/// on every node and after a resume.
void share_prefix(const model_request& asked, std::uint64_t run_uid, pb::Call& record);

/// Words the user's message with the nonces that `record` has, the same wherever and however often it is
/// done, and sets the call's cache point.
void apply_fences(model_request& asked, const pb::Call& record);

}  // namespace mkfan
