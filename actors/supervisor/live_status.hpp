#pragma once

#include "actors/supervisor/session_table.hpp"

namespace mkfan::supervising {

/// What only the live supervisor knows. It goes into the journal, so that no viewer has to ask for it.
[[nodiscard]] pb::LiveStatus take_live_status(const run_state& state, const dispatcher& tasks,
                                              const session_table& workers, const admission& permits,
                                              instant now);

}  // namespace mkfan::supervising
