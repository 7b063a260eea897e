#include "client/launch/steer.hpp"

#include "base/os/random.hpp"
#include "client/launch/backends.hpp"
#include "client/launch/stored_options.hpp"
#include "wire/journal/control.hpp"

namespace mkfan {
namespace {

std::shared_ptr<configured_backends> prepare_to_cancel(pb::Resumed& terms, const pb::Head& head,
                                                       const run_store& store) {
  const warning_sink ignore = [](const diagnostic& /*warning*/) {};
  *terms.mutable_options() = head.options();
  *terms.mutable_needs() = head.needs();
  terms.set_salt(secure_random());
  apply_options({}, *terms.mutable_options());
  std::shared_ptr<configured_backends> backends = load_backends(terms.options(), ignore);
  pin_provider(terms, *backends, store, ignore);
  return backends;
}

}  // namespace

void pause_run(const run_store& store, const std::string& run) {
  store.steer(run, stop_request(pb::SUSPENDED, "paused"));
}

launched_run cancel_run(const run_store& store, const std::string& run) {
  const pb::Control cancel = stop_request(pb::HALT, cancelled_error);
  run_reader reader = store.open(run);
  const auto needs_node = [&] {
    return !store.is_live(reader) && reader.state().batching().has_open_batch();
  };
  if (!needs_node()) {
    store.steer(run, cancel);
    if (!reader.refresh() || !needs_node()) {  // Another stop may have ended it first, and left them open.
      return {run};
    }
  }
  launched_run again{run, store.lock(run, time_to_write_outputs)};
  std::vector<pb::Record> records(2);
  again.backends = prepare_to_cancel(*records[0].mutable_resumed(), reader.head(), store);
  *records[1].mutable_stopping() = cancel.stop();
  if (stored_run stored = reader.run(); !store.append(stored, std::move(records))) {
    again.lock.reset();
    return cancel_run(store, run);
  }
  store.announce(run);
  return again;
}

bool has_failed_to_cancel(const run_store& store, const std::string& run) {
  const run_reader reader = store.open(run);
  return reader.head().ended() && is_cancel(reader.head().stop()) &&
         reader.state().batching().has_open_batch();
}

void tune_run(const run_store& store, const std::string& run, const run_limits& limits) {
  pb::Control control;
  *control.mutable_tune() = encode_limits(limits);
  require_prices(control.tune(), store.open(run).head().pin());
  store.steer(run, control);
}

}  // namespace mkfan
