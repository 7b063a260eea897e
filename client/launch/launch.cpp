#include "client/launch/launch.hpp"

#include "base/hash.hpp"
#include "client/inspect/summary.hpp"
#include "client/launch/agreement_checks.hpp"
#include "client/launch/inputs.hpp"
#include "client/launch/program_builder.hpp"
#include "client/launch/resume.hpp"
#include "client/launch/run_files.hpp"
#include "client/launch/saving_checks.hpp"
#include "client/launch/sources.hpp"
#include "client/launch/stored_options.hpp"
#include "client/store/store_options.hpp"
#include "client/tables/row_writer.hpp"
#include "runtime/interpreter/restored_results.hpp"
#include "wire/codec/agreement.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/journal/registry.hpp"

namespace mkfan {
namespace {

constexpr std::uint64_t default_concurrency_alone = 64;

pb::Options first_options(const launch_request& request) {
  pb::Options options;
  // A standard machine cannot know the length of the list that it will be given.
  *options.mutable_rules() =
      encode_rules({.auto_budget = request.machines.files.front().origin == machine_origin::standard});
  apply_options(request.options, options);
  options.set_project(request.machines.project_folder);
  return options;
}

/// The same for the same work, from whichever folder and on whichever day it is submitted. Budgets are
/// limits and not work, so it always has those that the run was `first` given.
std::string digest_of_work(pb::Program code, plan top, const std::string& provider,
                           const pb::Options& first) {
  const run_rules first_rules = decode_rules(first.rules());
  top.rules.auto_budget = first_rules.auto_budget;
  top.rules.top_budget = first_rules.top_budget;
  if (top.rules.agreement) {
    top.rules.agreement->votes = 1;  // It follows from the day's prices.
  }
  top.cost_budget = first.has_cost_budget() ? std::optional{first.cost_budget()} : std::nullopt;
  for (pb::Program::Machine& each : *code.mutable_machines()) {
    each.clear_path();
    each.clear_source();
  }
  top.rules.program = content_hash(code.SerializeAsString());
  blob_set unused;
  return content_hash(encode_plan(top, unused).SerializeAsString() + provider);
}

/// All that needs no list, so that a missing key is found before a million rows are read.
struct draft {
  prepared_run prepared;
  pb::Program code;
  std::vector<std::string> sources;
  std::optional<agreement_offer> agreement;
  std::optional<pb::Resumed> earlier;  ///< The first terms of the run that has this id already.
};

draft draft_run(const launch_request& request, const run_store& store, const warning_sink& warn) {
  draft made;
  pb::Resumed& terms = made.prepared.setup.terms;
  *terms.mutable_options() = first_options(request);
  *terms.mutable_limits() = limits_of(request.options, terms.options());
  if (!store.is_cluster() && !terms.limits().has_concurrency()) {
    terms.mutable_limits()->set_concurrency(default_concurrency_alone);
  }
  made.prepared.backends = load_backends(terms.options(), warn);
  made.code = build_program(request.machines, made.prepared.backends->tools());
  if (request.options.guards().has(guard::input_checks) && request.frames.empty()) {
    require_data(made.code, request.options, made.prepared.backends->tools());
  }
  add_schemas(made.code, request.options.schemas);
  check_outputs(terms.options(), made.code);
  made.agreement = offer_agreement(
      request.options, decode_program(made.code), request.machines.top,
      [&] {
        return known_routing(made.prepared.backends->config(), request.options.provider, store.is_cluster());
      },
      warn);
  if (made.agreement) {
    *terms.mutable_options()->mutable_rules()->mutable_agreement() = encode_terms(made.agreement->terms);
  }
  made.sources = sources_of(request.options, made.code, made.prepared.backends->config());
  require_sources_spared(terms.options(), made.sources);
  *terms.mutable_needs() = needs_of(decode_program(made.code));
  terms.mutable_needs()->set_provider(request.options.provider);
  return made;
}

/// The same command again must draw the same sample, or it would be other work.
std::uint64_t seed_for(const run_options& options, const draft& made, const run_store& store,
                       const std::string& run) {
  constexpr std::uint64_t seeds = 1'000'000;  // Short enough to type again.
  if (options.seed) {
    return static_cast<std::uint64_t>(*options.seed);
  }
  const std::optional<list_sample> earlier =
      made.earlier ? find_sample(*store.ports().keys, made.earlier->manifest()) : std::nullopt;
  return earlier ? earlier->seed : checksum(run) % seeds;
}

prepared_run store_content(draft made, const launch_request& request, const run_store& store,
                           const std::string& run, const warning_sink& warn) {
  content_writer content{store.ports().blobs, run};
  content.blobs() = request.pictures;
  const program code = decode_program(made.code);
  const machine& top = *code.find_machine(request.machines.top);
  auto& [terms, start, spent] = made.prepared.setup;
  stored_inputs inputs;
  if (request.frames.empty()) {
    inputs = store_inputs(request.options, code, top, seed_for(request.options, made, store, run), content,
                          store.ports().word);
  }
  pb::Manifest& manifest = *terms.mutable_manifest();
  *manifest.mutable_inputs() = std::move(inputs.lists);
  inputs.warnings.insert(inputs.warnings.begin(), request.machines.warnings.begin(),
                         request.machines.warnings.end());
  for (const diagnostic& each : inputs.warnings) {
    warn(each);
    manifest.add_warnings(to_string(each, store.ports().word));
    if (each.code == "limited" || each.code == "sampled" || each.code == "entries-skipped") {
      manifest.add_caveats(to_string(each, store.ports().word));
    }
    if (each.code == "no-list" && has_rows(terms.options().output())) {
      throw input_error{rows_at_stake(terms.options().output())};
    }
  }
  start = {.rules = decode_rules(terms.options().rules()),
           .machine = top.name,
           .context = std::move(inputs.context),
           .restored = request.frames};
  if (made.agreement && request.frames.empty()) {
    content.flush();
    blob_reader lists{store.ports().blobs, run};
    require_a_saving(*made.agreement, code, start, lists, warn);
  }
  if (terms.options().has_cost_budget()) {
    start.cost_budget = terms.options().cost_budget();
  }
  for (const frame& each : request.frames) {
    spent.set_input_tokens(spent.input_tokens() + each.usage.input);
    spent.set_output_tokens(spent.output_tokens() + each.usage.output);
    manifest.set_restored_failures(manifest.restored_failures() + failed_rows_in(each.trace));
  }
  manifest.set_digest(
      digest_of_work(made.code, start, request.options.provider, made.earlier.value_or(terms).options()));
  if (!made.earlier && !inputs.sample.lengths.empty()) {
    keep_sample(*store.ports().keys, run, manifest.digest(), inputs.sample);
  }
  add_clock(start.context, top);
  start.rules.program = content.store(made.code);
  return std::move(made.prepared);
}

/// Stores the run and starts it, or returns false if it is there already. A failure leaves nothing behind.
bool submit_draft(draft made, const launch_request& request, const run_store& store, const launched_run& run,
                  const warning_sink& warn) {
  try {
    // The name comes first, so that `rm` finds whatever an interrupted submission leaves.
    registry::add_run(*store.ports().keys, run.id);
    if (!made.earlier) {
      record_files(store, run.id, request.options, made.sources);
    }
    return start_run(store, run.id, store_content(std::move(made), request, store, run.id, warn).setup);
  } catch (const store_unavailable&) {
    throw;
  } catch (const std::exception&) {
    if ((run.lock || store.is_cluster()) && store.ports().journals->last(run.id) == 0) {
      store.discard(run.id);
    }
    throw;
  }
}

/// A cancelled run was meant to stop, and a question is not answered by asking it again.
bool goes_on(run_reader& stopped) {
  const run_standing standing = standing_of(stopped, false);
  const bool asks =
      !stopped.head().has_stop() && stopped.head().root().first_failure().outcome().has_reply_to();
  return standing.status != run_status::done && standing.error != "cancelled" && !asks;
}

/// A command that has other limits than the first one means them. The very same command leaves a `tune`
/// alone.
void tune_if_changed(const run_store& store, const run_reader& live, const run_options& options) {
  const pb::Limits first = first_terms(store, live.id()).value_or(pb::Resumed{}).limits();
  pb::Control control;
  *control.mutable_tune() = limits_of(options, live.head().options());
  pb::Limits merged = first;
  merge_limits(merged, control.tune());
  if (merged.SerializeAsString() != first.SerializeAsString()) {
    require_prices(control.tune(), live.head().pin());
    store.steer(live.id(), control);
  }
}

launched_run resume_or_follow(const std::string& run, const run_options& options, const run_store& store,
                              const warning_sink& warn) {
  resume_request again{run, options};
  again.options.values.clear();  // They are content, which the run has.
  try {
    return resume_run(again, store, warn);
  } catch (const input_error& refusal) {
    if (refusal.findings().front().code != "run-is-live") {
      throw;
    }
    return {run};  // The same command elsewhere was quicker.
  }
}

}  // namespace

prepared_run prepare_run(const launch_request& request, const run_store& store, const std::string& run,
                         const warning_sink& warn) {
  return store_content(draft_run(request, store, warn), request, store, run, warn);
}

launched_run launch(const launch_request& request, const run_store& store, const warning_sink& warn) {
  launched_run run{request.options.run_id.empty() ? new_run_id() : request.options.run_id};
  require_run_id(run.id);
  draft made = draft_run(request, store, warn);
  pin_provider(made.prepared.setup.terms, *made.prepared.backends, store, warn);
  check_batching(request.options, made.prepared.setup.terms.limits(), made.prepared.setup.terms.pin(), warn);
  if (request.options.pack) {
    check_packing(decode_program(made.code), warn);
  }
  if (!store.is_cluster() && request.options.guards().has(guard::tool_setup_check) &&
      !made.prepared.setup.terms.pin().simulated()) {
    require_tools_set_up(decode_program(made.code), made.prepared.backends->tools());
  }
  run.backends = made.prepared.backends;
  if (!store.has_driver(run.id)) {
    run.lock = store.lock(run.id);
  }
  made.earlier = first_terms(store, run.id);
  const std::vector<std::string> sources = made.sources;
  if (submit_draft(std::move(made), request, store, run, warn)) {
    return run;
  }
  run_reader joined = store.open(run.id);
  run_files{store, joined, request.options}.check();
  if (!run.lock && store.is_live(joined)) {
    tune_if_changed(store, joined, request.options);
  } else if (goes_on(joined)) {
    run.lock.reset();
    return resume_or_follow(run.id, request.options, store, warn);
  }
  record_files(store, run.id, request.options, sources);
  return run;
}

}  // namespace mkfan
