#pragma once

#include "client/inspect/run_reader.hpp"

namespace mkfan {

/// The result of a run that is not live, for a reader with room for about `most_chars`. What does not fit is
/// left out, the trace first, and `omitted` says so.
[[nodiscard]] value_map fitted_result(run_reader& reader, bool with_trace, std::size_t most_chars);

}  // namespace mkfan
