#pragma once

#include "actors/worker/effects.hpp"
#include "wire/ports/ports.hpp"

namespace mkfan {

/// Does one chore, waiting for the provider and for the store. Not for actors. Memory is that of one lot.
/// @throws store_unavailable, after which it is safe to repeat.
[[nodiscard]] pb::ChoreResult perform_chore(const working::do_chore& order, blob_store& blobs);

}  // namespace mkfan
