#include "frontends/agent/mcp/run_tools.hpp"

#include <fmt/format.h>

#include "base/os/clock.hpp"
#include "client/inspect/branch_document.hpp"
#include "client/inspect/progress.hpp"
#include "client/inspect/summary.hpp"
#include "client/launch/checkpoint.hpp"
#include "client/launch/steer.hpp"
#include "client/quality/diff.hpp"
#include "client/quality/score.hpp"
#include "client/review/answer_taker.hpp"
#include "client/store/listing.hpp"
#include "client/store/run_status.hpp"
#include "client/store/workers.hpp"
#include "frontends/agent/mcp/catalog.hpp"
#include "frontends/agent/shared/fitted_result.hpp"
#include "runtime/value/json.hpp"

namespace mkfan::mcp {
namespace {

using namespace std::chrono_literals;

constexpr duration tick = 200ms;
/// Clients that count a report as a sign of life give up after a minute without one.
constexpr duration longest_silence = 10s;
/// A reply holds its document twice, once escaped, and common clients read 10 MiB at most.
constexpr std::size_t most_reply_chars = 500'000;
constexpr std::size_t runs_listed = 20;
constexpr std::size_t failures_named = 100;
constexpr std::uint64_t questions_listed = 100;

progress progress_in_steps(run_reader& reader, top_machine& top) {
  const frame& standing = top.of(reader);
  const run_progress fan_out = progress_of(reader);
  const auto charged = static_cast<double>(standing.steps);
  const std::string where = fmt::format("run {}: {}", reader.id(), standing.state);
  if (fan_out.total == 0) {
    return {charged, 0, where};
  }
  return {charged + static_cast<double>(fan_out.done), charged + static_cast<double>(fan_out.total),
          fmt::format("{} {}/{}", where, fan_out.done, fan_out.total)};
}

void report_until_end(followed_run& run, const tool_use& asked) {
  top_machine top;
  std::string said;
  instant said_at{};
  const auto report = [&](run_reader& reader) {
    const progress now = progress_in_steps(reader, top);
    if (now.message != said || clock_now() - said_at > longest_silence) {
      asked.report(now);
      said = now.message;
      said_at = clock_now();
    }
  };
  do {
    if (asked.stop.stop_requested()) {
      run.interrupt();
    } else if (asked.report) {
      run.look(report);
    }
  } while (!run.has_ended(tick));
}

value_map result_document(run_reader& reader, bool with_trace) {
  value_map result = fitted_result(reader, with_trace, most_reply_chars);
  if (result["status"].text() == "suspended") {
    result.set("checkpoint", reader.id());
  }
  return result;
}

tool_reply run_to_end(const run_store& store, launched_run run, const tool_use& asked) {
  followed_run followed{store, std::move(run)};
  report_until_end(followed, asked);
  run_reader reader = followed.ended();
  const value_map result = result_document(reader, true);
  return {result, result["status"].text() == "halt"};
}

value_map latest_runs(const run_store& store) {
  value_list runs = list_runs(store);
  const std::size_t count = runs.size();
  runs.resize(std::min(count, runs_listed));
  return {{"runs", std::move(runs)}, {"count", count}};
}

value_map awaited_status(const run_store& store, const tool_use& asked) {
  run_reader reader = store.open(asked.arguments["run"].text());
  const instant deadline = clock_now() + from_seconds(asked.arguments["wait_seconds"].number_or(0));
  bool live = store.is_live(reader);
  while (live && clock_now() < deadline && !asked.stop.stop_requested()) {
    std::this_thread::sleep_for(tick);
    live = refresh_live(store, reader);
  }
  value_map status = status_document(store, reader, live);
  if (!live) {
    for (const auto& [key, content] : result_document(reader, false)) {
      status.set(key, content);
    }
  }
  return status;
}

value_map score_document(const run_store& store, const value& arguments) {
  constexpr std::size_t classes_listed = 200;
  run_reader reader = store.open(arguments["run"].text());
  run_score score =
      score_run(reader, {arguments["gold"].text(), arguments["field"].text(), arguments["state"].text()});
  if (score.classes.size() > classes_listed) {
    score.warnings.push_back(
        fmt::format("only the largest {} of {} classes are listed", classes_listed, score.classes.size()));
    score.classes.resize(classes_listed);
  }
  return to_document(score);
}

value_map trace_document(const run_store& store, const value& arguments) {
  run_reader reader = store.open(arguments["run"].text());
  if (arguments["failed"].truthy()) {
    return {{"run", reader.id()}, {"failures", failures_document(reader, failures_named)}};
  }
  value_map fitted;
  std::vector<std::string> omitted;
  std::size_t room = 4 * most_reply_chars;
  for (const auto& [key, content] : branch_document(reader, arguments["branch"].text())) {
    if (const std::size_t bytes = to_json(content).size(); bytes <= room) {
      fitted.set(key, content);
      room -= bytes;
    } else {
      omitted.push_back(key);
    }
  }
  if (!omitted.empty()) {
    fitted.set("omitted", fmt::format("too long to give here: {}; `mkfan trace` prints it all",
                                      fmt::join(omitted, ", ")));
  }
  return fitted;
}

value_map cancel(const run_store& store, const std::string& run) {
  if (launched_run stopping = cancel_run(store, run); stopping.is_driven_here()) {
    followed_run{store, std::move(stopping)}.wait();
  }
  run_reader reader = store.open(run);
  return status_document(store, reader);
}

value_map review(const run_store& store, const value& arguments) {
  if (!arguments["answers"].is_null()) {
    return take_answers(store, arguments["run"].text(), arguments["answers"]);
  }
  run_reader reader = store.open(arguments["run"].text());
  return questions_document(reader, static_cast<std::uint64_t>(arguments["offset"].integer_or(0)),
                            questions_listed);
}

machine_choice choice_in(const value& arguments) {
  return {arguments["source"].text(), arguments["path"].text()};
}

}  // namespace

tool_reply run_tools::use(const tool_use& asked) {
  try {
    return dispatch(asked);
  } catch (const input_error& refusal) {
    return {refusal_document(refusal), true};
  } catch (const std::exception& cause) {
    return {{{"error", cause.what()}}, true};
  }
}

tool_reply run_tools::dispatch(const tool_use& asked) {
  const auto& [tool, arguments, stop, report] = asked;
  if (tool == "run" || tool == "submit" || tool == "resume") {
    launched_run run = tool == "resume" ? resume(arguments) : start(arguments);
    return tool == "submit" || arguments["wait"] == value{false} ? leave_running(std::move(run))
                                                                 : run_to_end(store(), std::move(run), asked);
  }
  if (tool == "status") {
    return {arguments["run"].is_null() ? latest_runs(store()) : awaited_status(store(), asked)};
  }
  if (tool == "trace") {
    return {trace_document(store(), arguments)};
  }
  if (tool == "score") {
    return {score_document(store(), arguments)};
  }
  if (tool == "diff") {
    return {
        to_document(diff_runs(store(), {arguments["a"].text(), arguments["b"].text(), arguments["key"].text(),
                                        arguments["field"].text(), arguments["state"].text()}))};
  }
  if (tool == "review") {
    return {review(store(), arguments)};
  }
  if (tool == "cancel") {
    return {cancel(store(), arguments["run"].text())};
  }
  if (tool == "check") {
    return {check_document(choice_in(arguments))};
  }
  return {tool == "describe_machine" ? description_document({.path = arguments["name"].text()})
                                     : machines_document()};
}

run_store run_tools::store() {
  const std::lock_guard lock{mutex_};
  return store_ ? *store_ : store_.emplace(open_store(options_.store.worded_by(mcp_wording)));
}

run_options run_tools::options_for(const value& arguments) const {
  run_options options = options_.runs;
  apply_option_arguments(arguments, options);
  if (const std::optional<std::int64_t> ceiling = options_.runs.max_tokens) {
    options.max_tokens = std::min(*options.max_tokens, *ceiling);
  }
  options.suspend_on_budget = true;
  return options;
}

launched_run run_tools::start(const value& arguments) {
  run_options options = options_for(arguments);
  if (!options.budget) {
    options.budget = step_budget{};
  }
  const launch_request request =
      request_for(load_choice(choice_in(arguments)), arguments, std::move(options));
  return launch(request, store(), warn_);
}

launched_run run_tools::resume(const value& arguments) {
  resume_request request{arguments["checkpoint"].text(), options_for(arguments)};
  add_context_values(arguments, request.options);
  if (!is_plain_name(request.run) && !store().find(request.run)) {
    request.run = file_in(open_workspace(options_.runs), request.run);
    return resume_checkpoint(request, store(), warn_);
  }
  // The operator's cap must not replace a lower one that the run was started with.
  const std::optional<std::int64_t> earlier = spending_of(store().open(request.run)).max_tokens;
  if (arguments["cost_budget"].is_null() && earlier && earlier < request.options.max_tokens) {
    request.options.max_tokens.reset();
  }
  return resume_run(request, store(), warn_);
}

tool_reply run_tools::leave_running(launched_run run) {
  const run_store runs = store();
  value_map reply{{"run", run.id}};
  if (runs.is_cluster()) {
    if (list_workers(runs).empty()) {
      reply.set("note", "no worker is up, so the run is waiting for one");
    }
    return {reply};
  }
  reply.set("note", "the run is suspended if this server ends first, and resume then goes on");
  const std::lock_guard lock{mutex_};
  if (!background_) {
    const auto warn = [this](const std::string& /*run*/, const std::exception& cause) {
      warn_({.message = cause.what()});
    };
    background_.emplace(runs, background_runs::listener{[](run_reader& /*ended*/) {}, warn});
  }
  background_->add(std::move(run));
  if (closed_) {
    background_->interrupt();
  }
  return {reply};
}

void run_tools::close() {
  const std::lock_guard lock{mutex_};
  closed_ = true;
  if (background_) {
    background_->interrupt();
  }
}

}  // namespace mkfan::mcp
