#include "frontends/terminal/follow_run.hpp"

#include <fmt/format.h>

#include "base/os/clock.hpp"
#include "client/inspect/summary.hpp"
#include "frontends/terminal/interrupts.hpp"
#include "frontends/terminal/progress_bar.hpp"
#include "frontends/terminal/report.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

constexpr duration tick = 250ms;
/// With no bar to draw, the journal is read only for what the user must be told.
constexpr duration quiet_interval = 2s;

class progress_view {
public:
  progress_view(const run_store& store, std::string run, terminal& term)
      : store_{store}, run_{std::move(run)}, term_{term}, bar_{term.err} {}

  void update() {
    if (clock_now() < next_look_) {
      return;
    }
    next_look_ = clock_now() + interval();
    try {
      reader_ ? static_cast<void>(reader_->refresh()) : static_cast<void>(reader_.emplace(store_.open(run_)));
    } catch (const store_unavailable&) {
      say("waiting for NATS; the run goes on when it is back");
      return;
    }
    const value snapshot = snapshot_document(*reader_, true);
    progress_report report{
        .label = snapshot["progress"]["state"].text(),
        .total = static_cast<std::uint64_t>(snapshot["progress"]["total"].integer_or(0)),
        .done = static_cast<std::uint64_t>(snapshot["progress"]["done"].integer_or(0)),
        .failed = reader_->state().failures(),
        .tokens = static_cast<std::uint64_t>(cost_of(reader_->state().money().billed()).tokens),
        .cost_usd = cost_usd(reader_->state())};
    for (const value& note : snapshot["notes"].items()) {
      // A short note is a passing state and belongs on the bar; a long one is advice.
      constexpr std::size_t longest_on_bar = 60;
      if (term_.err.is_interactive() && note.text().size() <= longest_on_bar) {
        report.notes.push_back(note.text());
      } else {
        say(note.text());
      }
    }
    bar_.update(std::move(report));
  }

  /// Once for each text.
  void say(const std::string& text) {
    if (said_.insert(text).second) {
      bar_.clear();
      term_.err.write(printable_line(text) + "\n");
    }
  }

private:
  [[nodiscard]] duration interval() const { return term_.err.is_interactive() ? tick : quiet_interval; }

  const run_store& store_;
  std::string run_;
  terminal& term_;
  progress_bar bar_;
  std::optional<run_reader> reader_;
  std::set<std::string> said_;
  instant next_look_ = clock_now() + interval() / 2;
};

}  // namespace

warning_sink warnings_on(terminal& term) {
  return [&term](const diagnostic& finding) { term.report(finding); };
}

bool wait_for_end(const run_store& store, driver& run, const std::string& id, terminal& term) {
  progress_view progress{store, id, term};
  const interrupts signals;
  bool stopping = false;
  while (!run.has_ended()) {
    if (interrupts::came() && !run.drives()) {
      progress.say(fmt::format(
          "The run goes on. `mkfan result {} --wait` follows it again, and with --output writes its rows.",
          id));
      return false;
    }
    if (interrupts::came() && !std::exchange(stopping, true)) {
      run.interrupt();
      progress.say(fmt::format(
          "Letting the calls in flight land; Ctrl-C again leaves at once. Go on with: mkfan resume {}", id));
    }
    progress.update();
    interrupts::wait(tick);
  }
  return true;
}

exit_code follow_run(const run_store& store, launched_run run, const output_flags& files,
                     earlier_paths earlier, terminal& term) {
  const std::string id = run.id;
  driver running{store, std::move(run), interrupts::wake};
  if (!wait_for_end(store, running, id, term)) {
    return exit_code::interrupted;
  }
  run_reader reader = store.open(id);
  return report_run(reader, {store, reader, files, earlier}, term);
}

}  // namespace mkfan
