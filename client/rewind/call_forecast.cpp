#include "client/rewind/call_forecast.hpp"

#include <fmt/format.h>

#include "base/diagnostic.hpp"
#include "client/inspect/summary.hpp"
#include "client/rewind/rehearsal.hpp"
#include "client/rewind/scratch_blobs.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan {
namespace {

/// The run, with a place for content that is not to be stored.
struct scratch_run {
  scratch_run(const run_store& store, const stored_run& run)
      : ports{with_scratch_blobs(store.ports())}, reader{ports, run} {}

  static port_set with_scratch_blobs(port_set ports) {
    ports.blobs = std::make_shared<scratch_blobs>(std::move(ports.blobs));
    return ports;
  }

  port_set ports;
  run_reader reader;
};

retry_forecast forecast_on(scratch_run& run, const rewind_plan& planned, const pb::Limits& limits) {
  const rehearsed_calls calls = rehearse(run.reader, run.ports.blobs, planned.root, limits);
  retry_forecast expected{planned.redone, calls.all, calls.later};
  const std::optional<double> spent = cost_usd(run.reader.state());
  const auto replies = static_cast<double>(run.reader.state().money().billed().replies());
  if (spent && (replies > 0 || calls.unpriced == 0)) {
    expected.cost_usd = static_cast<double>(calls.nano_usd) / nanos_per_usd +
                        calls.unpriced * *spent / std::max(1.0, replies);
  }
  return expected;
}

}  // namespace

retry_forecast forecast_plan(const run_store& store, const run_reader& reader, const rewind_plan& planned,
                             const pb::Limits& limits) {
  scratch_run run{store, reader.run()};
  return forecast_on(run, planned, limits);
}

retry_forecast forecast_retry(const run_store& store, const std::string& run, const cause_filter& only) {
  run_reader stored = store.open(run);
  if (store.is_live(stored)) {
    throw input_error{{.code = "run-is-live",
                       .message = fmt::format("run '{}' is running", run),
                       .remedy = advise("run-is-live", {{"run", run}})}};
  }
  scratch_run scratch{store, stored.run()};
  const pb::Options& options = stored.head().options();
  // With `force`, since the figures are wanted most where the retry will have to be forced.
  const rewind_request request{
      .rules = decode_rules(options.rules()),
      .cost_budget = options.has_cost_budget() ? std::optional{options.cost_budget()} : std::nullopt,
      .redo_failures = stored.state().failures() > 0,
      .only = only,
      .force = true};
  content_writer content{scratch.ports.blobs, run};
  const rewind_plan planned = plan_rewind(scratch.reader, request, content);
  require_chosen_failure(planned, request, stored);
  return forecast_on(scratch, planned, stored.head().limits());
}

value_map to_document(const retry_forecast& expected) {
  return {{"branches", expected.branches},
          {"calls", expected.calls},
          {"later_calls", expected.later_calls},
          {"cost_usd", expected.cost_usd ? value{*expected.cost_usd} : value{}}};
}

}  // namespace mkfan
