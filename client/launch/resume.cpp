#include "client/launch/resume.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/human.hpp"
#include "base/os/random.hpp"
#include "client/inspect/summary.hpp"
#include "client/inspect/task_replay.hpp"
#include "client/launch/inputs.hpp"
#include "client/launch/program_builder.hpp"
#include "client/launch/run_files.hpp"
#include "client/launch/sources.hpp"
#include "client/rewind/rewind.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/journal/registry.hpp"

namespace mkfan {
namespace {

/// The process that ended the run keeps its lock until it has written its files.
constexpr std::chrono::seconds time_to_write_outputs{60};

[[noreturn]] void refuse(const char* code, std::string message, std::string remedy) {
  throw input_error{{.code = code, .message = std::move(message), .remedy = std::move(remedy)}};
}

/// A run that is on its way to a stop is waited for, so that `pause` and then `resume` just works.
run_reader open_stopped(const run_store& store, const std::string& run) {
  run_reader reader = store.open(run);
  if (!store.is_live(reader)) {
    return reader;
  }
  const std::vector<registry::control_request> controls = registry::controls(*store.ports().keys);
  reader.refresh();
  if (!reader.head().ended() && !reader.head().has_stop() &&
      std::none_of(controls.begin(), controls.end(),
                   [&](const auto& each) { return each.run == run && each.control.has_stop(); })) {
    store.announce(run);  // In case its submitter died before it could.
    refuse(
        "run-is-live", fmt::format("run '{}' is running", run),
        fmt::format("wait for it with `mkfan result {0} --wait`, or change its limits with `mkfan tune {0}`",
                    run));
  }
  driver{store, {run}}.wait();
  return store.open(run);
}

pb::Program corrected_program(const resume_request& request, run_reader& reader, const tool_host& tools) {
  pb::Program code = stored_program(reader);
  if (!request.machine.empty()) {
    pb::Program corrected = build_program(load_machines(request.machine, request.flags.strict), tools);
    const std::string name = corrected.machines(0).name();
    auto& machines = *code.mutable_machines();
    const auto named = [&](const std::string& wanted) {
      return std::find_if(machines.begin(), machines.end(),
                          [&](const auto& each) { return each.name() == wanted; });
    };
    if (named(name) == machines.end()) {
      refuse("other-machine", fmt::format("--machine gives '{}', which is no machine of this run", name),
             fmt::format("give a corrected '{}', or one of the machines that it calls", machines[0].name()));
    }
    for (const pb::Program::Machine& each : corrected.machines()) {
      const auto earlier = named(each.name());
      (earlier != machines.end() ? *earlier : *machines.Add()) = each;
    }
    key_set read_only{code.read_only_tools().begin(), code.read_only_tools().end()};
    read_only.insert(corrected.read_only_tools().begin(), corrected.read_only_tools().end());
    code.mutable_read_only_tools()->Assign(read_only.begin(), read_only.end());
  }
  add_schemas(code, request.flags.schemas);
  return code;
}

void check_pin(pb::Resumed& terms, const resume_request& request, const pb::Head& head, bool is_cluster,
               const warning_sink& warn) {
  pb::Limits limits = head.limits();
  merge_limits(limits, terms.limits());
  if (is_cluster && (request.force || !request.flags.provider.empty() ||
                     head.stop().error().starts_with("provider-error"))) {
    terms.mutable_pin();  // The first worker to join decides anew.
  }
  require_prices(limits, terms.has_pin() ? terms.pin() : head.pin());
  if (!is_cluster && !head.pin().provider().empty() && terms.pin().settings() != head.pin().settings()) {
    warn(
        {.level = severity::warning,
         .code = "provider-changed",
         .message = "the provider's models, params or prices have changed; finished work keeps its replies"});
  }
}

std::optional<pb::Group> rewind_if_needed(const resume_request& request, const pb::Options& options,
                                          run_reader& reader, content_writer& content,
                                          const warning_sink& warn) {
  const pb::Head& head = reader.head();
  rewind_request rewind{
      .rules = decode_rules(options.rules()),
      .cost_budget = options.has_cost_budget() ? std::optional{options.cost_budget()} : std::nullopt,
      .inputs = read_sets(request.flags.sets),
      .redo_failures = request.redo_failures && reader.state().failures() > 0,
      .only_cause = request.only_cause,
      .force = request.force};
  for (const auto& [path, given] : request.values) {
    rewind.inputs.push_back({path, given});
  }
  const bool drops_replies = rewind.redo_failures || reader.state().missed_cuts() > 0 ||
                             (request.force && head.stop().error().starts_with("history-mismatch"));
  if (!head.has_root() && !drops_replies && rewind.inputs.empty() &&
      rewind.rules == decode_rules(head.options().rules()) &&
      options.cost_budget() == head.options().cost_budget()) {
    return std::nullopt;
  }
  rewind_plan planned = plan_rewind(reader, rewind, content);
  if (rewind.redo_failures && planned.redone == 0 && !request.only_cause.empty()) {
    refuse("no-such-failure", fmt::format("no failed branch has '{}' in its error", request.only_cause),
           fmt::format("`mkfan trace {} --failed` lists the causes", request.run));
  }
  if (planned.redone > 0) {
    const bool is_corrected = rewind.rules.program != head.options().rules().program();
    warn({.level = severity::note,
          .code = "retry-forecast",
          .message = fmt::format("redoing {} is expected to buy about {}{}",
                                 counted(planned.redone, "branch", "branches"),
                                 counted(planned.expected_calls, "call"),
                                 is_corrected ? ", and each later one whose prompt you have changed" : "")});
  }
  return std::move(planned.root);
}

}  // namespace

launched_run resume_run(const resume_request& request, const run_store& store, const warning_sink& warn) {
  run_reader reader = open_stopped(store, request.run);
  launched_run run{request.run, store.lock(request.run, time_to_write_outputs)};
  reader.refresh();
  const pb::Head& head = reader.head();
  pb::Resumed terms;
  pb::Options& options = *terms.mutable_options() = head.options();
  if (!std::filesystem::exists(options.config())) {
    options.clear_config();
  }
  apply_flags(request.flags, options);
  if (standing_of(reader, false).status == run_status::done &&
      !(request.redo_failures && reader.state().failures() > 0)) {
    if (!request.flags.sets.empty() || !request.values.empty()) {
      refuse("run-is-done", fmt::format("run '{}' is done, so it takes no more values", request.run),
             fmt::format("`mkfan result {}` prints it", request.run));
    }
    run_files{store, reader, request.flags.files}.check();
    return run;
  }

  const std::shared_ptr<configured_backends> backends = load_backends(options, warn);
  const pb::Program code = corrected_program(request, reader, backends->tools());
  if (!request.machine.empty() && decode_guards(options.rules()).has(guard::input_checks)) {
    const std::vector<frame> frames = stopped_frames(reader);
    value_map values = frames.empty() ? value_map{} : frames.front().context;
    for (const auto& [path, given] : request.values) {
      values.set(path, given);
    }
    require_data(code, request.flags, values);
  }
  check_outputs(options, code);
  const std::vector<std::string> sources = sources_of(request.flags, code, backends->config());
  run_files{store, reader, request.flags.files}.check_before_resuming(sources);
  content_writer content{store.ports().blobs, request.run};
  options.mutable_rules()->set_program(content.store(code));
  *terms.mutable_limits() = limits_of(request.flags, options);
  *terms.mutable_needs() = needs_of(decode_program(code));
  terms.mutable_needs()->set_provider(request.flags.provider.empty() ? head.needs().provider()
                                                                     : request.flags.provider);
  terms.set_forget_intents(request.force);
  terms.set_salt(secure_random());
  pin_provider(terms, *backends, store, warn);
  check_pin(terms, request, head, store.is_cluster(), warn);

  std::vector<pb::Record> records;
  if (std::optional<pb::Group> root = rewind_if_needed(request, options, reader, content, warn)) {
    *records.emplace_back().mutable_opened() = *std::move(root);
  }
  // Remembered paths too: a file that was known only by its content will not be once the run has gone on.
  record_files(store, request.run, {.output = options.output(), .checkpoint = options.checkpoint()}, sources);
  *records.emplace_back().mutable_resumed() = std::move(terms);
  registry::clear_controls(*store.ports().keys, request.run);
  if (stored_run stored = reader.run(); !store.append(stored, std::move(records))) {
    refuse("run-is-live", fmt::format("someone else has just changed run '{}'", request.run),
           fmt::format("see `mkfan status {}`", request.run));
  }
  store.announce(request.run);
  run.backends = backends;
  return run;
}

}  // namespace mkfan
