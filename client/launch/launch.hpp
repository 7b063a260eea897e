#pragma once

#include "client/launch/backends.hpp"
#include "client/launch/followed_run.hpp"
#include "client/options/run_options.hpp"
#include "client/project/machines.hpp"
#include "client/store/start.hpp"

/// From what a user asks for to a run in the store. Everything that can be refused is refused here, before
/// anything is spent, by `input_error`.
namespace mkfan {

struct launch_request {
  loaded_machines machines;
  run_options options;
  std::vector<frame> frames;  ///< To start from, in place of the machine's entry.
  blob_set pictures;          ///< The bytes of those among the options' values.
};

struct prepared_run {
  run_setup setup;
  std::shared_ptr<configured_backends> backends;
};

/// Checks the request, and stores its program and its lists under the id `run`. It starts nothing, and
/// needs no provider's key.
[[nodiscard]] prepared_run prepare_run(const launch_request& request, const run_store& store,
                                       const std::string& run, const warning_sink& warn);

/// Prepares and starts a run. One that has its `--run-id` and its content already is joined, and goes on if
/// it had stopped.
[[nodiscard]] launched_run launch(const launch_request& request, const run_store& store,
                                  const warning_sink& warn);

}  // namespace mkfan
