#pragma once

#include "wire/proto/journal.pb.h"

namespace mkfan {

/// Adds `more` that many times, which is -1 to take it away.
void add_usage(pb::Usage& sum, const pb::Usage& more, std::int64_t times = 1);

}  // namespace mkfan
