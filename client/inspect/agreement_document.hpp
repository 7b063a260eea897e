#pragma once

#include "client/inspect/run_reader.hpp"

namespace mkfan {

/// A result's `agreement`, with the counts so far. Null for a run that has none.
[[nodiscard]] value agreement_document(run_reader& reader);
/// The same once its trials are over, and null until then.
[[nodiscard]] value settled_agreement(run_reader& reader);

/// "accepted", "sampled" or "escalated".
[[nodiscard]] std::string_view basis_of(const pb::Decision& made);

/// The tasks that the trials had for a row under an agreement, in their order. None for any other task.
[[nodiscard]] std::vector<task_record> trials_of(run_reader& reader, const task_record& row);

}  // namespace mkfan
