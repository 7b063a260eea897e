#pragma once

#include "runtime/interpreter/task.hpp"
#include "wire/proto/journal.pb.h"

/// A task's history: the answers that it has had, and the amendments that it runs under.
namespace mkfan {

/// The task with its whole history queued, so that `advance` replays it.
/// @throws malformed
[[nodiscard]] task restore_task(std::shared_ptr<const plan> shared, std::uint64_t index, value item,
                                const pb::History& history);

/// Drops all answers but the first `count`. @pre It has that many.
void keep_answers(pb::History& history, std::size_t count);

}  // namespace mkfan
