#pragma once

#include "client/store/run_store.hpp"

namespace mkfan {

/// Changes when what the run's files would hold does.
[[nodiscard]] std::string content_version(run_reader& reader);

/// `{option, path, host, status, error}` for the run's output, and for its checkpoint while one is due. The
/// status is "current", "stale" or "failed". Only a record of the write makes a file current, so this reads
/// no row, and holds on any computer.
[[nodiscard]] value_list files_document(const run_store& store, run_reader& reader);

}  // namespace mkfan
