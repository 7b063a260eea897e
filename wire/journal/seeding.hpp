#pragma once

#include "wire/proto/journal.pb.h"

/// What a task's past means for its next work, for the supervisor and for a rehearsal of a retry alike.
namespace mkfan {

/// Gives a group that the task opens the seeds that a rewind has left for it, if there are any.
void add_seeds(const pb::Started& parent, pb::Group& opened);

/// A pack keeps nothing of a row but its item.
[[nodiscard]] bool may_join_a_pack(const pb::Started& past);

}  // namespace mkfan
