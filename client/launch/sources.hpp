#pragma once

#include "client/launch/stored_options.hpp"
#include "workers/config/config.hpp"

/// The files and folders that a run reads, which its own files must not replace.
namespace mkfan {

/// The lists, schemas, machines, config and keys, by absolute paths with links resolved.
[[nodiscard]] std::vector<std::string> sources_of(const run_flags& flags, const pb::Program& code,
                                                  const runtime_config& config);

/// @throws input_error if the output and the checkpoint are one file, or either is among `sources`.
void require_sources_spared(const pb::Options& options, const std::vector<std::string>& sources);

}  // namespace mkfan
