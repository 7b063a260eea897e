#pragma once

#include <optional>

#include "actors/worker/pending_call.hpp"

namespace mkfan::working {

/// What the supervisor needs to put the call into a pack or a batch, but for the task's item. Nothing for a
/// call that goes live: it may not be parked, its provider takes no batches, or no batch can hold it.
[[nodiscard]] std::optional<pb::Parking> parking_for(const pending_call& call, const run_backends& backends);
/// What it needs to keep a question until a person answers. Nothing for any other request.
[[nodiscard]] std::optional<pb::Parking> parking_for_person(const call_request& request);

}  // namespace mkfan::working
