#include "client/launch/steer.hpp"

#include "client/launch/backends.hpp"
#include "client/launch/stored_options.hpp"

namespace mkfan {

void pause_run(const run_store& store, const std::string& run) {
  store.steer(run, stop_request(pb::SUSPENDED, "paused"));
}

void cancel_run(const run_store& store, const std::string& run) {
  store.steer(run, stop_request(pb::HALT, "cancelled"));
}

void tune_run(const run_store& store, const std::string& run, const run_limits& limits) {
  pb::Control control;
  *control.mutable_tune() = encode_limits(limits);
  require_prices(control.tune(), store.open(run).head().pin());
  store.steer(run, control);
}

}  // namespace mkfan
