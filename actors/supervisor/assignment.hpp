#pragma once

#include "actors/supervisor/backlog.hpp"

namespace mkfan::supervising {

[[nodiscard]] pb::GroupPlan plan_of(const pb::Group& group);

/// Adds the task to the Orders, with its plan, its past, and the savings that its calls may use.
pb::Assignment& add_assignment(pb::Orders& orders, const backlog::entry& task, const pb::Limits& limits,
                               instant now);

}  // namespace mkfan::supervising
