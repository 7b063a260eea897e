#pragma once

#include "client/store/run_store.hpp"
#include "frontends/terminal/exit_code.hpp"
#include "frontends/terminal/terminal.hpp"

/// Each follows a run until it is no longer live, or until Ctrl-C, which leaves the run alone.
namespace mkfan {

/// Fills a terminal with the live view, and leaves its last picture behind. A pipe gets one now and then.
[[nodiscard]] exit_code follow_on_screen(const run_store& store, run_reader& reader, terminal& term);

/// Prints one JSON event a line, and last a snapshot. Unless `from_start`, a snapshot stands for the past.
[[nodiscard]] exit_code follow_events(const run_store& store, run_reader& reader, bool from_start,
                                      terminal& term);

}  // namespace mkfan
