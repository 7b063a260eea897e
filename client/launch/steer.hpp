#pragma once

#include "client/launch/followed_run.hpp"
#include "client/options/run_options.hpp"
#include "client/store/run_store.hpp"

/// Changes to a run from outside. None waits for its end: a live run stops when its calls in flight are
/// answered. Each throws `input_error` when there is no such run.
namespace mkfan {

void pause_run(const run_store& store, const std::string& run);
/// Only a node can cancel batches. So a stopped run that has some is started again, to be followed to its
/// end.
launched_run cancel_run(const run_store& store, const std::string& run);
/// Whether the run has ended as cancelled, with a batch that could not be.
[[nodiscard]] bool has_failed_to_cancel(const run_store& store, const std::string& run);
/// @throws input_error for a cap in dollars on a provider that has no prices.
void tune_run(const run_store& store, const std::string& run, const run_limits& limits);

}  // namespace mkfan
