#include "frontends/agent/console/interactive_run.hpp"

#include <fmt/format.h>

#include "base/human.hpp"
#include "base/text.hpp"
#include "client/inspect/summary.hpp"
#include "client/inspect/task_replay.hpp"
#include "client/launch/resume.hpp"
#include "client/launch/tool_queue.hpp"
#include "frontends/agent/shared/fitted_result.hpp"
#include "frontends/terminal/interrupts.hpp"
#include "frontends/terminal/progress_bar.hpp"
#include "runtime/interpreter/state_run.hpp"
#include "runtime/value/json.hpp"
#include "workers/tools/attempt.hpp"

namespace mkfan {
namespace {

constexpr std::chrono::milliseconds redraw_interval{100};
constexpr std::size_t input_chars_shown = 4000;

std::string step_line(const value& step) {
  const std::string& policy = step["policy"].text();
  return fmt::format("{}{}{}{}", step["state"].text(),
                     step["branches"].is_list() ? " × " + human_count(list_size(step["branches"])) : "",
                     step["to"].is_null() ? "" : " → " + step["to"].text(),
                     policy == "ok" ? "" : " (" + policy + ")");
}

std::string consent_question(const errand& asked, chunk_source& chunks) {
  const std::string input = json_head(asked.call.input, chunks, input_chars_shown);
  return fmt::format(
      "The tool '{}' has an effect. Run it on this input{}?\n  {}", printable_line(asked.call.name),
      count_code_points(input) < input_chars_shown ? "" : ", of which only the start is shown", input);
}

class attendant {
public:
  attendant(const run_store& store, const run_flags& flags, dialogue& user, const own_tools& tools)
      : store_{store}, flags_{flags}, user_{user}, tools_{tools}, bar_{user.term().err} {}

  /// Until the run ends or suspends.
  void follow(launched_run run);
  /// How a suspended run is to go on. Nothing if it cannot, or the user will not have it.
  [[nodiscard]] std::optional<resume_request> ask_to_go_on(run_reader& reader);

private:
  void show(followed_run& followed);
  void serve(errand asked, followed_run& followed);
  [[nodiscard]] std::optional<call_result> intercept(const errand& asked, chunk_source& chunks);
  [[nodiscard]] bool is_allowed(const errand& asked, chunk_source& chunks);

  [[nodiscard]] bool ask_for_answer(const question& asked, resume_request& next);
  [[nodiscard]] bool ask_for_steps(run_reader& reader, resume_request& next);
  [[nodiscard]] bool ask_for_money(const run_reader& reader, resume_request& next);

  const run_store& store_;
  const run_flags& flags_;
  dialogue& user_;
  const own_tools& tools_;
  progress_bar bar_;
  std::size_t steps_shown_ = 0;
  key_set always_allowed_;
};

void attendant::follow(launched_run run) {
  const auto desk = std::make_shared<tool_desk>(std::move(run.backends));
  run.backends = desk;
  followed_run followed{store_, std::move(run), interrupts::wake};
  while (!followed.has_ended({})) {
    if (user_.wants_stop()) {
      followed.pause();
    }
    show(followed);
    if (std::optional<errand> asked = desk->collect()) {
      serve(*std::move(asked), followed);
    } else {
      interrupts::wait(redraw_interval);
    }
  }
  show(followed);
  bar_.clear();
}

void attendant::show(followed_run& followed) {
  const run_position& where = followed.look();
  for (; !tools_ && steps_shown_ < where.steps.size(); ++steps_shown_) {
    bar_.clear();
    user_.note("  " + step_line(where.steps[steps_shown_]));
  }
  const run_state& state = followed.state();
  const auto& notes = state.head().live_status().notes();
  progress_report report{.label = where.state,
                         .total = where.total,
                         .done = where.done,
                         .failed = state.failures(),
                         .tokens = static_cast<std::uint64_t>(cost_of(state.money().billed()).tokens),
                         .cost_usd = cost_usd(state),
                         .notes = {notes.begin(), notes.end()}};
  if (user_.wants_stop()) {
    report.notes = {"stopping; Ctrl-C again leaves at once"};
  }
  bar_.update(std::move(report));
}

void attendant::serve(errand asked, followed_run& followed) {
  bar_.clear();
  std::optional<call_result> answer = intercept(asked, asked.chunks ? *asked.chunks : no_chunks());
  if (user_.wants_stop()) {
    followed.pause();  // Before the answer, which would start the next call.
  }
  answer ? asked.done(*std::move(answer))
         : asked.configured->start(asked.call, std::move(asked.chunks), std::move(asked.done));
}

std::optional<call_result> attendant::intercept(const errand& asked, chunk_source& chunks) {
  if (tools_) {
    constexpr std::size_t hint_chars = 100;
    const value_map& input = asked.call.input.entries();
    const bool has_hint = !input.empty() && !input.contains("source");
    user_.note(asked.call.name +
               (has_hint ? " " + json_head(input.begin()->second, chunks, hint_chars) : ""));
    if (std::optional<std::string> observation = tools_(asked.call, chunks)) {
      return call_result{.text = to_valid_utf8(*observation)};
    }
  }
  if (asked.call.name == "write_file") {
    return failed_call("the console writes no file; use `mkfan run --allow-write`");
  }
  if (asked.effectful && !is_allowed(asked, chunks)) {
    return failed_call(fmt::format("the user did not allow '{}'", asked.call.name));
  }
  return std::nullopt;
}

bool attendant::is_allowed(const errand& asked, chunk_source& chunks) {
  if (always_allowed_.contains(asked.call.name)) {
    return !user_.wants_stop();
  }
  const std::string answer =
      ascii_lower(user_.ask(consent_question(asked, chunks), "[y/N, a for all in this run] ").value_or(""));
  if (answer == "a" || answer == "all") {
    always_allowed_.insert(asked.call.name);
    return true;
  }
  return dialogue::is_yes(answer);
}

std::optional<resume_request> attendant::ask_to_go_on(run_reader& reader) {
  const outcome ended = outcome_of(reader);
  resume_request next{reader.run().id};
  const bool goes_on =
      ended.status == run_status::suspended &&
      (ended.waiting_for                   ? ask_for_answer(*ended.waiting_for, next)
       : ended.error == "budget-exhausted" ? ask_for_steps(reader, next)
                                           : ended.error == "cost-exhausted" && ask_for_money(reader, next));
  return goes_on ? std::optional{std::move(next)} : std::nullopt;
}

bool attendant::ask_for_answer(const question& asked, resume_request& next) {
  const std::string answer =
      user_.ask(asked.ask.value_or("The machine needs a person to decide."), "answer> ").value_or("");
  next.values.set(asked.reply_to, answer);
  return !answer.empty();
}

bool attendant::ask_for_steps(run_reader& reader, resume_request& next) {
  const std::vector<frame> frames = stopped_frames(reader);
  if (frames.size() != 1) {
    return false;  // Only its own file can give a callee more.
  }
  const frame& top = frames.front();
  const auto code = reader.content().load_program(reader.head().options().rules().program());
  const machine& owner = *code->find_machine(top.machine);
  const machine_state& state = *owner.find_state(top.state);
  const std::size_t width = state.fans_out() ? fan_out_width(state, top.context).value_or(0) : 0;
  const std::size_t more = static_cast<std::size_t>(owner.budget) + width;
  next.flags.budget = std::to_string(static_cast<std::size_t>(top.steps) + more);
  return user_.confirm(fmt::format("'{}' has run out of steps before '{}'. Allow {} more?",
                                   printable_line(top.machine), printable_line(top.state),
                                   human_count(more)));
}

bool attendant::ask_for_money(const run_reader& reader, resume_request& next) {
  const pb::Limits& caps = reader.head().limits();
  const ledger& money = reader.state().money();
  const cost billed = cost_of(money.billed());
  const std::int64_t tokens = billed.tokens + money.unconfirmed().tokens;
  std::string used = counted(static_cast<std::uint64_t>(billed.tokens), "token");
  std::string more = human_count(static_cast<std::uint64_t>(flags_.limits.max_tokens()));
  if (tokens >= caps.max_tokens() || !caps.has_max_nano_usd()) {
    next.flags.limits.set_max_tokens(tokens + flags_.limits.max_tokens());
  } else {
    next.flags.limits.set_max_nano_usd(billed.nano_usd + money.unconfirmed().nano_usd +
                                       flags_.limits.max_nano_usd());
    used = human_dollars(static_cast<double>(billed.nano_usd) / nanos_per_usd);
    more = human_dollars(static_cast<double>(flags_.limits.max_nano_usd()) / nanos_per_usd);
  }
  return user_.confirm(fmt::format("'{}' has used {}, which is its cap. Allow {} more?",
                                   printable_line(reader.head().manifest().machine()), used, more));
}

}  // namespace

run_reader run_attended(launch_request request, const run_store& store, dialogue& user,
                        const own_tools& tools) {
  request.flags.hitl = true;
  request.flags.suspend_on_budget = true;
  const warning_sink warn = [&](const diagnostic& finding) {
    // No config binds the console's own tools.
    if (!tools || finding.code != "unbound") {
      user.warn(finding);
    }
  };
  attendant watching{store, request.flags, user, tools};
  launched_run run = launch(request, store, warn);
  for (const std::string id = run.id;;) {
    watching.follow(std::move(run));
    run_reader reader = store.open(id);
    const std::optional<resume_request> next = watching.ask_to_go_on(reader);
    if (!next) {
      return reader;
    }
    run = resume_run(*next, store, warn);
  }
}

}  // namespace mkfan
