#pragma once

#include "client/launch/backends.hpp"
#include "client/launch/followed_run.hpp"
#include "client/launch/run_files.hpp"
#include "frontends/terminal/exit_code.hpp"
#include "frontends/terminal/terminal.hpp"

namespace mkfan {

/// Writes each warning to standard error.
[[nodiscard]] warning_sink warnings_on(terminal& term);

/// The waiting of `follow_run`, for a run that ends with `interrupts::wake`. False if the user left before
/// the end.
[[nodiscard]] bool wait_for_end(followed_run& run, terminal& term);

/// Stays with a run until it ends, showing its progress, and then reports it. Ctrl-C stops a run that this
/// process drives, and only leaves any other.
[[nodiscard]] exit_code follow_run(const run_store& store, launched_run run, const output_options& files,
                                   earlier_paths earlier, terminal& term);

}  // namespace mkfan
