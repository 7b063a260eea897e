#include "client/launch/resume.hpp"
#include "client/launch/agreement_checks.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/human.hpp"
#include "base/os/random.hpp"
#include "base/text.hpp"
#include "client/inspect/run_question.hpp"
#include "client/inspect/summary.hpp"
#include "client/inspect/task_replay.hpp"
#include "client/launch/inputs.hpp"
#include "client/launch/program_builder.hpp"
#include "client/launch/reached_limit.hpp"
#include "client/launch/run_files.hpp"
#include "client/launch/saving_checks.hpp"
#include "client/launch/sources.hpp"
#include "client/launch/stored_options.hpp"
#include "client/rewind/call_forecast.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/journal/control.hpp"
#include "wire/journal/ownerless.hpp"
#include "wire/journal/registry.hpp"

namespace mkfan {
namespace {

[[noreturn]] void refuse(const char* code, std::string message, advice remedy) {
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
    refuse("run-is-live", fmt::format("run '{}' is running", run), advise("wait-or-tune", {{"run", run}}));
  }
  followed_run{store, {run}}.wait();
  return store.open(run);
}

/// Catches up with the run, and records the control requests that came too late for its last owner.
void settle(const run_store& store, run_reader& reader) {
  reader.refresh();
  if (stored_run stored = reader.run(); reader.head().ended()) {
    settle_inbox(store.ports(), stored);
    reader.refresh();
  }
}

pb::Program corrected_program(const resume_request& request, run_reader& reader, const tool_host& tools) {
  pb::Program code = stored_program(reader);
  if (!request.machine.empty()) {
    pb::Program corrected = build_program(load_machines(request.machine, request.options.strict), tools);
    const std::string name = corrected.machines(0).name();
    auto& machines = *code.mutable_machines();
    const auto named = [&](const std::string& wanted) {
      return std::find_if(machines.begin(), machines.end(),
                          [&](const auto& each) { return each.name() == wanted; });
    };
    if (named(name) == machines.end()) {
      refuse("other-machine", fmt::format("the corrected '{}' is no machine of this run", name),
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
  add_schemas(code, request.options.schemas);
  return code;
}

/// `options` on top of what the top machine has gathered so far.
run_options with_context(run_options options, run_reader& reader) {
  std::vector<host_input> values;
  if (const std::vector<frame> frames = stopped_frames(reader); !frames.empty()) {
    for (const auto& [key, content] : frames.front().context) {
      values.push_back({key, content});
    }
  }
  options.values.insert(options.values.begin(), values.begin(), values.end());
  return options;
}

pb::Limits limits_under(const pb::Resumed& terms, const pb::Head& head) {
  pb::Limits limits = head.limits();
  merge_limits(limits, terms.limits());
  return limits;
}

void check_pin(pb::Resumed& terms, const resume_request& request, const pb::Head& head, bool is_cluster,
               const warning_sink& warn) {
  const pb::Limits limits = limits_under(terms, head);
  if (is_cluster &&
      (request.force || !request.options.provider.empty() || code_of(head.stop()) == "provider-error")) {
    terms.mutable_pin();  // The first worker to join decides anew.
  }
  require_prices(limits, terms.has_pin() ? terms.pin() : head.pin());
  check_batching(request.options, limits, terms.has_pin() ? terms.pin() : head.pin(), warn);
  if (!is_cluster && !head.pin().provider().empty() && terms.pin().settings() != head.pin().settings()) {
    warn(
        {.level = severity::warning,
         .code = "provider-changed",
         .message = "the provider's models, params or prices have changed; finished work keeps its replies"});
  }
}

/// Puts the answer among the values. The append that follows fails if the run has moved since it was read, so
/// no answer reaches another question than the one that is checked here.
resume_request with_answer(resume_request request, const run_reader& reader) {
  const std::optional<run_question> waiting = question_of(reader);
  if (!waiting) {
    if (request.answer) {
      refuse("no-question", fmt::format("run '{}' is not waiting for an answer", request.run), {});
    }
    return request;
  }
  if (!request.question_id.empty() && ascii_lower(request.question_id) != waiting->id) {
    refuse("other-question",
           fmt::format("run '{}' now waits with another question than this one", request.run),
           advise("read-question", {{"run", request.run}}));
  }
  if (request.answer) {
    request.options.values.push_back({waiting->reply_to, *request.answer});
  }
  const auto is_blank_answer = [&](const host_input& each) {
    return each.path == waiting->reply_to &&
           (each.content.is_null() ||
            (each.content.if_string() != nullptr && trim(each.content.text()).empty()));
  };
  if (!request.force && std::ranges::any_of(request.options.values, is_blank_answer)) {
    refuse("empty-answer", "the answer is empty", advise("give-answer"));
  }
  return request;
}

bool has_uncollected_batch(const batch_state& state, bool writes_off_lost) {
  return std::ranges::any_of(state.batches(), [&](const auto& each) {
    return is_open(each.second) || (each.second.stage() == pb::Batch::LOST && !writes_off_lost);
  });
}

void require_batches_in_reach(const resume_request& request, const pb::Resumed& terms,
                              const run_reader& reader) {
  const pb::Head& head = reader.head();
  if (terms.needs().provider() != head.needs().provider() &&
      has_uncollected_batch(reader.state().batching(), request.force)) {
    refuse("open-batches",
           fmt::format("run '{}' has open batches at provider '{}'", request.run, head.pin().provider()),
           advise("open-batches", {{"run", request.run}}));
  }
}

rewind_request rewind_for(const resume_request& request, const pb::Options& options,
                          const run_reader& reader) {
  return {.rules = decode_rules(options.rules()),
          .cost_budget = options.has_cost_budget() ? std::optional{options.cost_budget()} : std::nullopt,
          .inputs = request.options.values,
          .redo_failures = request.redo_failures && reader.state().failures() > 0,
          .only = request.only,
          .force = request.force};
}

std::optional<rewind_plan> rewind_if_needed(const rewind_request& rewind, run_reader& reader,
                                            content_writer& content) {
  const pb::Head& head = reader.head();
  const bool drops_replies = rewind.redo_failures || reader.state().missed_cuts() > 0 ||
                             (rewind.force && code_of(head.stop()) == "history-mismatch");
  if (!head.has_root() && !drops_replies && rewind.inputs.empty() &&
      rewind.rules == decode_rules(head.options().rules()) &&
      rewind.cost_budget.value_or(0) == head.options().cost_budget()) {
    return std::nullopt;
  }
  if (has_uncollected_batch(reader.state().batching(), rewind.force)) {
    refuse("open-batches",
           fmt::format("run '{}' has open batches, whose replies this change would lose", reader.id()),
           advise("open-batches", {{"run", reader.id()}}));
  }
  rewind_plan planned = plan_rewind(reader, rewind, content);
  require_chosen_failure(planned, rewind, reader);
  return planned;
}

/// Whether the run is to stay as it is, since it would only stop again as it has.
bool stays_at_limit(const resume_request& request, run_reader& reader, const next_terms& next,
                    const warning_sink& warn) {
  std::optional<reached_limit> reached = limit_in_the_way(reader, next);
  if (!reached) {
    return false;
  }
  if (request.needs_room) {
    throw input_error{std::move(reached->finding)};
  }
  reached->finding.level = severity::warning;
  warn(reached->finding);
  return standing_of(reader, false).error == reached->error &&
         decode_rules(next.terms.options().rules()) == decode_rules(reader.head().options().rules());
}

diagnostic forecast_note(const retry_forecast& expected) {
  const std::string later =
      fmt::format(", {} of them for what follows from that", human_count(expected.later_calls));
  return {.level = severity::note,
          .code = "retry-forecast",
          .message = fmt::format("redoing {} is expected to buy about {}{}",
                                 counted(expected.branches, "branch", "branches"),
                                 counted(expected.calls, "call"), expected.later_calls > 0 ? later : "")};
}

}  // namespace

launched_run resume_run(const resume_request& asked, const run_store& store, const warning_sink& warn) {
  run_reader reader = open_stopped(store, asked.run);
  launched_run run{asked.run, store.lock(asked.run, time_to_write_outputs)};
  settle(store, reader);
  const resume_request request = with_answer(asked, reader);
  const pb::Head& head = reader.head();
  pb::Resumed terms;
  pb::Options& options = *terms.mutable_options() = head.options();
  if (!std::filesystem::exists(options.config())) {
    options.clear_config();
  }
  require_same_agreement(request.options, decode_rules(options.rules()));
  apply_options(request.options, options);
  if (standing_of(reader, false).status == run_status::done &&
      !(request.redo_failures && reader.state().failures() > 0)) {
    if (!request.options.values.empty()) {
      refuse("run-is-done", fmt::format("run '{}' is done, so it takes no more values", request.run),
             advise("see-result", {{"run", request.run}}));
    }
    run_files{store, reader, request.options}.check();
    return run;
  }

  const std::shared_ptr<configured_backends> backends = load_backends(options, warn);
  const pb::Program code = corrected_program(request, reader, backends->tools());
  if (!request.machine.empty() && decode_guards(options.rules()).has(guard::input_checks)) {
    require_data(code, with_context(request.options, reader), backends->tools());
  }
  check_outputs(options, code);
  const std::vector<std::string> sources = sources_of(request.options, code, backends->config());
  run_files{store, reader, request.options}.check_before_resuming(sources);
  content_writer content{store.ports().blobs, request.run};
  options.mutable_rules()->set_program(content.store(code));
  *terms.mutable_limits() = limits_of(request.options, options);
  *terms.mutable_needs() = needs_of(decode_program(code));
  terms.mutable_needs()->set_provider(request.options.provider.empty() ? head.needs().provider()
                                                                       : request.options.provider);
  terms.set_forget_intents(request.force);
  terms.set_salt(secure_random());
  pin_provider(terms, *backends, store, warn);
  check_pin(terms, request, head, store.is_cluster(), warn);
  require_batches_in_reach(request, terms, reader);

  std::vector<pb::Record> records;
  std::optional<rewind_plan> planned =
      rewind_if_needed(rewind_for(request, options, reader), reader, content);
  const std::uint64_t redone = planned ? planned->redone : 0;
  if (stays_at_limit(request, reader, {terms, !request.options.values.empty(), redone}, warn)) {
    return run;
  }
  if (planned && redone > 0) {
    warn(forecast_note(forecast_plan(store, reader, *planned, limits_under(terms, head))));
  }
  if (planned) {
    *records.emplace_back().mutable_opened() = std::move(planned->root);
  }
  // Remembered paths too: a file that was known only by its content will not be once the run has gone on.
  record_files(store, request.run, {.output = options.output(), .checkpoint = options.checkpoint()}, sources);
  *records.emplace_back().mutable_resumed() = std::move(terms);
  registry::clear_controls(*store.ports().keys, request.run);
  if (stored_run stored = reader.run(); !store.append(stored, std::move(records))) {
    refuse("run-is-live", fmt::format("someone else has just changed run '{}'", request.run),
           advise("see-status", {{"run", request.run}}));
  }
  store.announce(request.run);
  run.backends = backends;
  return run;
}

}  // namespace mkfan
