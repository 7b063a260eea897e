#pragma once

#include <vector>

#include "wire/journal/run_state.hpp"

/// Tasks that wait for people. A task is *waiting* if it asks, or if any task below it does.
namespace mkfan {

/// The error of a run that has nothing left to do until somebody answers.
inline constexpr const char* waiting_error = "waiting";

[[nodiscard]] bool is_waiting(const run_state& run, const open_group& group, std::uint64_t index);
[[nodiscard]] std::uint64_t count_waiting(const run_state& run, const open_group& group);
/// Of the fan-outs that are inside no branch.
[[nodiscard]] std::uint64_t count_waiting_rows(const run_state& run);

/// The records that put the lots of the request's answers in place of those that they were made from. None
/// for a lot that is gone: a lot that asks never changes and its id is not used again, so no question gets
/// two answers.
[[nodiscard]] std::vector<pb::Record> answer_records(const pb::Control& control, const batch_state& state);

}  // namespace mkfan
