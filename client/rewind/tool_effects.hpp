#pragma once

#include "client/inspect/run_reader.hpp"

namespace mkfan {

/// The name of a tool with an effect that the task has run, itself or below it, from its answer number
/// `first` on. Empty if there is none.
[[nodiscard]] std::string effectful_tool_from(const task_record& record, std::size_t first,
                                              run_reader& reader);

}  // namespace mkfan
