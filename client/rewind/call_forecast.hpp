#pragma once

#include "client/inspect/run_reader.hpp"

namespace mkfan {

/// How many model calls a task of the group makes, with those below it, judged by the first that is done.
/// At least 1.
[[nodiscard]] std::uint64_t usual_calls(run_reader& reader, group_view& group);

}  // namespace mkfan
