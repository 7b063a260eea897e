#pragma once

#include "runtime/value/value.hpp"
#include "wire/journal/batch_state.hpp"

namespace mkfan {

/// Adds `batches`, those that are open at a provider, oldest first, and `parked`, the calls that are in one
/// or wait for one.
void add_batches(value_map& document, const batch_state& state);

}  // namespace mkfan
