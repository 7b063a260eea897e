#pragma once

#include "runtime/interpreter/requests.hpp"
#include "wire/proto/journal.pb.h"

namespace mkfan {

/// Words the user's message with the nonces that `record` has, the same wherever and however often it is
/// done.
void apply_fences(model_request& asked, const pb::Call& record);

}  // namespace mkfan
