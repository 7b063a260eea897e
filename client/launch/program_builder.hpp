#pragma once

#include "client/inspect/run_reader.hpp"
#include "client/options/run_options.hpp"
#include "client/project/machines.hpp"
#include "wire/proto/journal.pb.h"
#include "workers/tools/tools.hpp"

namespace mkfan {

/// The machines as a run stores them, with the tools among theirs that `tools` knows to be read-only.
[[nodiscard]] pb::Program build_program(const loaded_machines& loaded, const tool_host& tools);
/// The program that a run has now.
[[nodiscard]] pb::Program stored_program(run_reader& reader);

/// Adds each state's schema. A callee's state may be named `MACHINE.STATE`.
/// @throws input_error for a bad schema, or a name that is not one state with a prompt.
void add_schemas(pb::Program& code, const std::vector<named_file>& schemas);

/// @throws input_error when the output or the checkpoint could not be written, or the machines have no such
/// fan-out.
void check_outputs(const pb::Options& options, const pb::Program& code);

}  // namespace mkfan
