#pragma once

#include "client/inspect/run_reader.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan {

/// A failed callee or fold ends the task that asked for it, and a failed branch does not.
[[nodiscard]] inline bool ends_its_parent(const pb::Group& group) {
  return !works_on_rows(group) && group.has_first_failure();
}

/// For a task that its last answers made fail, how many to keep so that it asks for those again. A reply that
/// `rules` now let through is kept. Nothing if the task failed for another cause, such as a gate.
[[nodiscard]] std::optional<std::size_t> sound_answers(const task_record& failed, const run_rules& rules,
                                                       content_reader& content);

}  // namespace mkfan
