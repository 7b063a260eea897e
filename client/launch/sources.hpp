#pragma once

#include "base/diagnostic.hpp"
#include "client/options/run_options.hpp"
#include "wire/proto/journal.pb.h"
#include "workers/config/config.hpp"

/// The files and folders that a run reads, which its own files must not replace.
namespace mkfan {

/// The lists, schemas, machines, config and keys, by absolute paths with links resolved.
[[nodiscard]] std::vector<std::string> sources_of(const run_options& options, const pb::Program& code,
                                                  const runtime_config& config);

/// @throws input_error if the output and the checkpoint are one file, or either is among `sources`.
void require_sources_spared(const pb::Options& options, const std::vector<std::string>& sources);

}  // namespace mkfan
