#pragma once

#include <string>

#include "wire/ports/ports.hpp"

namespace mkfan {

/// The three stores, without a transport: `runs/RUN.db` holds a run's journal and blobs, and `keys.db` the
/// keys.
[[nodiscard]] port_set open_sqlite_stores(const std::string& state_dir);

}  // namespace mkfan
