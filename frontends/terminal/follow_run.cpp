#include "frontends/terminal/follow_run.hpp"

#include "base/os/clock.hpp"
#include "base/text.hpp"
#include "frontends/terminal/interrupts.hpp"
#include "frontends/terminal/progress_bar.hpp"
#include "frontends/terminal/report.hpp"
#include "frontends/wording/wording.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

constexpr duration tick = 250ms;
/// With no bar to draw, the journal is read only for what the user must be told.
constexpr duration quiet_interval = 2s;
constexpr std::size_t event_line_columns = 99;

class progress_view {
public:
  progress_view(followed_run& run, terminal& term) : run_{run}, term_{term}, bar_{term.err} {}

  void update() {
    if (clock_now() < next_look_) {
      return;
    }
    next_look_ = clock_now() + interval();
    run_progress report;
    if (!run_.look([&](run_reader& reader) { report = progress_of(reader); })) {
      say("waiting for NATS; the run goes on when it is back");
      return;
    }
    for (std::string& note : std::exchange(report.notes, {})) {
      // A short note is a passing state and belongs on the bar; a long one is advice.
      constexpr std::size_t longest_on_bar = 60;
      if (is_shown() && note.size() <= longest_on_bar) {
        report.notes.push_back(std::move(note));
      } else {
        say(note);
      }
    }
    term_.events() ? emit(report) : bar_.update(report);
  }

  /// Once for each text.
  void say(const std::string& text) {
    if (!said_.insert(text).second) {
      return;
    }
    bar_.clear();
    term_.events() ? term_.emit("note", {{"message", to_valid_utf8(text)}})
                   : term_.err.write(printable_line(text) + "\n");
  }

private:
  [[nodiscard]] bool is_shown() const { return term_.events() || term_.err.is_interactive(); }
  [[nodiscard]] duration interval() const { return is_shown() ? tick : quiet_interval; }

  void emit(const run_progress& report) {
    term_.emit("progress", {{"state", to_valid_utf8(report.label)},
                            {"total", report.total},
                            {"done", report.done},
                            {"failed", report.failed},
                            {"tokens", report.tokens},
                            {"cost_usd", report.cost_usd ? value{*report.cost_usd} : value{}},
                            {"line", progress_line(report, event_line_columns, {})}});
  }

  followed_run& run_;
  terminal& term_;
  progress_bar bar_;
  std::set<std::string> said_;
  instant next_look_ = clock_now() + interval() / 2;
};

}  // namespace

warning_sink warnings_on(terminal& term) {
  return [&term](const diagnostic& finding) { term.report(finding); };
}

bool wait_for_end(followed_run& run, terminal& term) {
  progress_view progress{run, term};
  const interrupts signals;
  term.emit("following", {{"run", run.id()}});
  while (!run.has_ended()) {
    // A program that is killed cannot stop the run that it started.
    const bool must_stop = interrupts::came() || (term.events() && term.err.is_abandoned());
    if (must_stop && !run.drives()) {
      progress.say(program_wording()(advise("left-running", {{"run", run.id()}})));
      return false;
    }
    if (must_stop) {
      run.interrupt();
      progress.say(program_wording()(advise("letting-calls-land", {{"run", run.id()}})));
    }
    progress.update();
    interrupts::wait(tick);
  }
  return true;
}

exit_code follow_run(const run_store& store, launched_run run, const output_options& files,
                     earlier_paths earlier, terminal& term) {
  followed_run followed{store, std::move(run), interrupts::wake};
  if (!wait_for_end(followed, term)) {
    return exit_code::interrupted;
  }
  run_reader reader = followed.ended();
  return report_run(reader, {store, reader, files, earlier}, term);
}

}  // namespace mkfan
