#pragma once

#include "client/launch/resume.hpp"

/// mklang's checkpoint files. That format cannot hold half a fan-out, so mkfan's also name their run.
namespace mkfan {

/// Whole or not at all, and for its owner only. @pre The run is not live.
void write_checkpoint(const std::string& path, run_reader& reader, const std::string& reason);

/// Whether the file is a checkpoint that names this run.
[[nodiscard]] bool is_checkpoint_of(run_reader& reader, const std::string& path);

/// Goes on from the file `request.run`: in the run that it names if the store has that, and otherwise in a
/// new run from its frames.
[[nodiscard]] launched_run resume_checkpoint(resume_request request, const run_store& store,
                                             const warning_sink& warn);

}  // namespace mkfan
