#include "cli/launch/launch.hpp"

#include "actors/state/registry.hpp"
#include "cli/launch/inputs.hpp"
#include "cli/launch/program_builder.hpp"
#include "cli/launch/relaunch.hpp"
#include "cli/launch/run_files.hpp"
#include "cli/launch/sources.hpp"
#include "cli/tables/row_writer.hpp"
#include "runs/reading/summary.hpp"
#include "runtime/base/hash.hpp"
#include "runtime/interpreter/restored_results.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan {
namespace {

constexpr std::uint64_t default_concurrency_alone = 64;

pb::Options first_options(const launch_request& request) {
  pb::Options options;
  // A standard machine cannot know the length of the list that it will be given.
  *options.mutable_rules() =
      encode_rules({.auto_budget = request.machines.files.front().origin == machine_origin::standard});
  apply_flags(request.flags, options);
  options.set_project(request.machines.project_folder);
  return options;
}

/// The same for the same work, from whichever folder and on whichever day it is submitted.
std::string digest_of_work(pb::Program code, plan top, const std::string& provider) {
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
};

draft draft_run(const launch_request& request, const run_store& store, const warning_sink& warn) {
  draft made;
  pb::Resumed& terms = made.prepared.setup.terms;
  *terms.mutable_options() = first_options(request);
  *terms.mutable_limits() = limits_of(request.flags, terms.options());
  if (!store.is_cluster() && !terms.limits().has_concurrency()) {
    terms.mutable_limits()->set_concurrency(default_concurrency_alone);
  }
  made.prepared.tools = load_equipment(terms.options(), warn);
  made.code = build_program(request.machines, made.prepared.tools->tools());
  if (!request.flags.compat && request.frames.empty()) {
    require_data(made.code, request.flags, request.values);
  }
  add_schemas(made.code, request.flags.schemas);
  check_outputs(terms.options(), made.code);
  made.sources = sources_of(request.flags, made.code, made.prepared.tools->config());
  require_sources_spared(terms.options(), made.sources);
  *terms.mutable_needs() = needs_of(decode_program(made.code));
  terms.mutable_needs()->set_provider(request.flags.provider);
  return made;
}

prepared_run store_content(draft made, const launch_request& request, content_writer content,
                           const warning_sink& warn) {
  const program code = decode_program(made.code);
  const machine& top = *code.find_machine(request.machines.top);
  auto& [terms, start, spent] = made.prepared.setup;
  stored_inputs inputs;
  if (request.frames.empty()) {
    inputs = store_inputs(request.flags, request.values, code, top, content);
  }
  pb::Manifest& manifest = *terms.mutable_manifest();
  *manifest.mutable_inputs() = std::move(inputs.lists);
  inputs.warnings.insert(inputs.warnings.begin(), request.machines.warnings.begin(),
                         request.machines.warnings.end());
  for (const diagnostic& each : inputs.warnings) {
    warn(each);
    manifest.add_warnings(to_string(each));
    if (each.code == "no-list" && has_rows(terms.options().output())) {
      throw input_error{rows_at_stake(terms.options().output())};
    }
  }
  start = {.rules = decode_rules(terms.options().rules()),
           .machine = top.name,
           .context = std::move(inputs.context),
           .restored = request.frames};
  if (terms.options().has_cost_budget()) {
    start.cost_budget = terms.options().cost_budget();
  }
  for (const frame& each : request.frames) {
    spent.set_input_tokens(spent.input_tokens() + each.usage.input);
    spent.set_output_tokens(spent.output_tokens() + each.usage.output);
    manifest.set_restored_failures(manifest.restored_failures() + failed_rows_in(each.trace));
  }
  manifest.set_digest(digest_of_work(made.code, start, request.flags.provider));
  add_clock(start.context, top);
  start.rules.program = content.store(made.code);
  return std::move(made.prepared);
}

}  // namespace

prepared_run prepare_run(const launch_request& request, const run_store& store, const std::string& run,
                         const warning_sink& warn) {
  return store_content(draft_run(request, store, warn), request, {store.world().blobs, run}, warn);
}

launched_run launch(const launch_request& request, const run_store& store, const warning_sink& warn) {
  launched_run run{request.flags.run_id.empty() ? new_run_id() : request.flags.run_id};
  require_run_id(run.id);
  draft made = draft_run(request, store, warn);
  pin_provider(made.prepared.setup.terms, *made.prepared.tools, store, warn);
  if (!store.is_cluster() && !request.flags.compat && !made.prepared.setup.terms.pin().simulated()) {
    require_tools_set_up(decode_program(made.code), made.prepared.tools->tools());
  }
  run.tools = made.prepared.tools;
  const bool is_free = !store.is_cluster() && !store.has_driver(run.id);
  if (is_free) {
    run.lock = store.lock(run.id);
  }
  // The name comes first, so that `rm` finds whatever an interrupted submission leaves.
  registry::add_run(*store.world().keys, run.id);
  const std::vector<std::string> sources = made.sources;
  bool is_new = false;
  try {
    is_new = start_run(store, run.id,
                       store_content(std::move(made), request, {store.world().blobs, run.id}, warn).setup);
  } catch (const input_error&) {
    if ((is_free || store.is_cluster()) && store.world().journals->last(run.id) == 0) {
      run.lock.reset();
      store.remove(run.id);
    }
    throw;
  }
  if (!is_new) {
    run_reader joined = store.open(run.id);
    run_files{store, joined, request.flags.files}.check();
    if (is_free && standing_of(joined, false).error == interrupted_error) {
      run.lock.reset();
      relaunch_request again{.run = run.id, .flags = request.flags};
      again.flags.sets.clear();
      return relaunch(again, store, warn);
    }
  }
  record_files(store, run.id, request.flags.files, sources);
  return run;
}

}  // namespace mkfan
