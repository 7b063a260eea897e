#pragma once

#include "client/inspect/run_reader.hpp"

namespace mkfan {

/// Writes the file of `--output`, and returns how many rows it has. Nothing, and no file, when the run has
/// not reached that fan-out.
[[nodiscard]] std::optional<std::size_t> write_rows(run_reader& reader, const std::string& path,
                                                    const std::string& state);

}  // namespace mkfan
