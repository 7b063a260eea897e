#pragma once

#include "client/inspect/run_reader.hpp"

namespace mkfan {

/// Adds to `sum` the models that answered for a finished task, at any depth. A row that was stored without
/// them costs a read of its history.
void add_models_of(pb::Tally& sum, run_reader& reader, group_view& group, std::uint64_t index,
                   const pb::Row& row);

}  // namespace mkfan
