#include "frontends/agent/console/interactive_run.hpp"

#include <fmt/format.h>

#include "base/human.hpp"
#include "base/text.hpp"
#include "client/inspect/summary.hpp"
#include "client/launch/resume.hpp"
#include "client/launch/tool_queue.hpp"
#include "frontends/terminal/interrupts.hpp"
#include "frontends/terminal/progress_bar.hpp"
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

std::string consent_question(const queued_tool_call& asked, chunk_source& chunks) {
  const std::string input = json_head(asked.call.input, chunks, input_chars_shown);
  return fmt::format(
      "The tool '{}' has an effect. Run it on this input{}?\n  {}", printable_line(asked.call.name),
      count_code_points(input) < input_chars_shown ? "" : ", of which only the start is shown", input);
}

class interactive_run {
public:
  interactive_run(const run_store& store, const run_options& options, dialogue& user, const own_tools& tools)
      : store_{store}, options_{options}, user_{user}, tools_{tools}, bar_{user.term().err} {}

  /// Until the run ends or suspends.
  void follow(launched_run run);
  /// How a suspended run is to go on. Nothing if it cannot, or the user will not have it.
  [[nodiscard]] std::optional<resume_request> ask_to_go_on(run_reader& reader);

private:
  void show(run_reader& reader);
  void serve(queued_tool_call asked, followed_run& followed);
  [[nodiscard]] std::optional<call_result> intercept(const queued_tool_call& asked, chunk_source& chunks);
  [[nodiscard]] bool is_allowed(const queued_tool_call& asked, chunk_source& chunks);

  [[nodiscard]] bool ask_for_answer(const question& asked, resume_request& next);
  [[nodiscard]] bool ask_for_steps(run_reader& reader, resume_request& next);
  [[nodiscard]] bool ask_for_money(run_reader& reader, resume_request& next);

  const run_store& store_;
  const run_options& options_;
  dialogue& user_;
  const own_tools& tools_;
  progress_bar bar_;
  top_machine top_;
  std::size_t steps_shown_ = 0;
  key_set always_allowed_;
};

void interactive_run::follow(launched_run run) {
  const auto queue = std::make_shared<tool_queue>(std::move(run.backends), interrupts::wake);
  run.backends = queue;
  followed_run followed{store_, std::move(run), interrupts::wake};
  const auto redraw = [this](run_reader& reader) { show(reader); };
  while (!followed.has_ended({})) {
    if (user_.wants_stop()) {
      followed.interrupt();
    }
    followed.look(redraw);
    if (std::optional<queued_tool_call> asked = queue->collect()) {
      serve(*std::move(asked), followed);
    } else {
      interrupts::wait(redraw_interval);
    }
  }
  followed.look(redraw);
  bar_.clear();
}

void interactive_run::show(run_reader& reader) {
  const frame& standing = top_.of(reader);
  for (; !tools_ && steps_shown_ < standing.trace.size(); ++steps_shown_) {
    bar_.clear();
    user_.note("  " + step_line(standing.trace[steps_shown_]));
  }
  run_progress report = progress_of(reader);
  report.label = standing.state;
  if (user_.wants_stop()) {
    report.notes = {"stopping; Ctrl-C again leaves at once"};
  }
  bar_.update(report);
}

void interactive_run::serve(queued_tool_call asked, followed_run& followed) {
  bar_.clear();
  std::optional<call_result> answer = intercept(asked, asked.chunks ? *asked.chunks : no_chunks());
  if (user_.wants_stop()) {
    followed.interrupt();  // Before the answer, which would start the next call.
  }
  answer ? asked.done(*std::move(answer))
         : asked.configured->start(asked.call, std::move(asked.chunks), std::move(asked.done));
}

std::optional<call_result> interactive_run::intercept(const queued_tool_call& asked, chunk_source& chunks) {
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

bool interactive_run::is_allowed(const queued_tool_call& asked, chunk_source& chunks) {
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

std::optional<resume_request> interactive_run::ask_to_go_on(run_reader& reader) {
  const outcome ended = outcome_of(reader);
  resume_request next{reader.id()};
  const bool goes_on =
      ended.status == run_status::suspended &&
      (ended.waiting_for                   ? ask_for_answer(*ended.waiting_for, next)
       : ended.error == "budget-exhausted" ? ask_for_steps(reader, next)
                                           : ended.error == "cost-exhausted" && ask_for_money(reader, next));
  return goes_on ? std::optional{std::move(next)} : std::nullopt;
}

bool interactive_run::ask_for_answer(const question& asked, resume_request& next) {
  const std::string answer =
      user_.ask(asked.ask.value_or("The machine needs a person to decide."), "answer> ").value_or("");
  next.options.values.push_back({asked.reply_to, answer});
  return !answer.empty();
}

bool interactive_run::ask_for_steps(run_reader& reader, resume_request& next) {
  const std::optional<step_top_up> top_up = step_top_up_of(reader);
  if (!top_up) {
    return false;
  }
  next.options.budget = step_budget{top_up->used + top_up->more};
  return user_.confirm(fmt::format("'{}' has run out of steps before '{}'. Allow {} more?",
                                   printable_line(top_up->machine), printable_line(top_up->state),
                                   human_count(static_cast<std::uint64_t>(top_up->more))));
}

bool interactive_run::ask_for_money(run_reader& reader, resume_request& next) {
  const run_spending spent = spending_of(reader);
  const cost counted_in = spent.billed + spent.unconfirmed;
  const auto usd = [](std::int64_t nanos) { return static_cast<double>(nanos) / nanos_per_usd; };
  std::string used;
  std::string more;
  if (counted_in.tokens >= spent.max_tokens.value_or(0) || !spent.max_nano_usd) {
    next.options.max_tokens = counted_in.tokens + options_.max_tokens.value_or(0);
    used = counted(static_cast<std::uint64_t>(spent.billed.tokens), "token");
    more = human_count(static_cast<std::uint64_t>(options_.max_tokens.value_or(0)));
  } else {
    next.options.max_usd = usd(counted_in.nano_usd) + options_.max_usd.value_or(0);
    used = human_dollars(usd(spent.billed.nano_usd));
    more = human_dollars(options_.max_usd.value_or(0));
  }
  return user_.confirm(fmt::format("'{}' has used {}, which is its cap. Allow {} more?",
                                   printable_line(top_.of(reader).machine), used, more));
}

}  // namespace

run_reader run_interactively(launch_request request, const run_store& store, dialogue& user,
                             const own_tools& tools) {
  request.options.hitl = true;
  request.options.asks_in_branches = false;
  request.options.suspend_on_budget = true;
  const warning_sink warn = [&](const diagnostic& finding) {
    // No config binds the console's own tools.
    if (!tools || finding.code != "unbound") {
      user.warn(finding);
    }
  };
  interactive_run front{store, request.options, user, tools};
  launched_run run = launch(request, store, warn);
  for (const std::string id = run.id;;) {
    front.follow(std::move(run));
    run_reader reader = store.open(id);
    const std::optional<resume_request> next = front.ask_to_go_on(reader);
    if (!next) {
      return reader;
    }
    run = resume_run(*next, store, warn);
  }
}

}  // namespace mkfan
