#include "frontends/cli/views/follow.hpp"

#include <fmt/format.h>

#include "base/os/clock.hpp"
#include "client/inspect/progress.hpp"
#include "client/inspect/summary.hpp"
#include "client/store/run_status.hpp"
#include "frontends/cli/views/live_view.hpp"
#include "frontends/terminal/interrupts.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

constexpr duration look_interval = 250ms;
constexpr duration interval_in_a_pipe = 10s;

/// Calls `show` after each look at the journal, and `lost` while the cluster cannot be reached.
exit_code watch(const run_store& store, run_reader& reader, const std::function<void(bool live)>& show,
                const std::function<void()>& lost) {
  const interrupts signals;
  for (; !interrupts::came(); interrupts::wait(look_interval)) {
    try {
      const bool live = refresh_live(store, reader);
      show(live);
      if (!live && !interrupts::came()) {
        return exit_code::done;
      }
    } catch (const store_unavailable&) {
      lost();
    }
  }
  return exit_code::interrupted;
}

/// The terminal's second screen, which gives the user's scrollback back when it closes.
class full_screen {
public:
  explicit full_screen(output_stream& out) : out_{out} { out_.write("\x1b[?1049h"); }
  full_screen(const full_screen&) = delete;
  full_screen& operator=(const full_screen&) = delete;
  ~full_screen() { std::fputs("\x1b[?1049l", stdout); }  // `write` may throw.

  /// The size is read each time, so a resized terminal is right at the next picture.
  void draw(const live_view& view) {
    // Writing in the last column makes some terminals start a new line.
    const std::size_t width = std::max<std::size_t>(out_.width(), 2) - 1;
    out_.write(
        fmt::format("\x1b[H{}\x1b[J", fmt::join(view.render(width, out_.height(), out_.paint), "\x1b[K\n")));
    out_.flush();
  }

private:
  output_stream& out_;
};

void print_picture(const live_view& view, output_stream& out) {
  out.write(fmt::format("{}\n", fmt::join(view.render(0, 0, out.paint), "\n")));
  out.flush();
}

}  // namespace

exit_code follow_on_screen(const run_store& store, run_reader& reader, terminal& term) {
  live_view view;
  top_machine top;
  value_map snapshot = status_document(store, reader);
  std::string state_name;
  std::optional<full_screen> screen;
  instant next_print = clock_now();
  const auto present = [&](bool live) {
    view.observe(snapshot, state_name);
    if (live && term.out.is_interactive()) {
      (screen ? *screen : screen.emplace(term.out)).draw(view);
    } else if (live && clock_now() >= next_print) {
      print_picture(view, term.out);
      term.out.write("\n");
      next_print = clock_now() + interval_in_a_pipe;
    }
  };
  const auto show = [&](bool live) {
    snapshot = status_document(store, reader, live);
    state_name = live && !snapshot["progress"].truthy() ? top.of(reader).state : "";
    present(live);
  };
  const exit_code code = watch(store, reader, show, [&] {
    snapshot.set("notes", value_list{"waiting for NATS"});
    present(true);
  });
  screen.reset();
  print_picture(view, term.out);
  return code;
}

exit_code follow_events(const run_store& store, run_reader& reader, bool from_start, terminal& term) {
  const bool on_terminal = term.out.is_terminal();
  const auto print = [&](const value& event) {
    const std::string line = to_json(event, reader.content());
    term.out.write((on_terminal ? printable(line) : line) + "\n");
  };
  if (!from_start && store.is_live(reader)) {
    print(snapshot_event(reader, true));
  }
  event_feed feed = events_of(store, reader, from_start);
  bool was_lost = false;
  const auto show = [&](bool live) {
    while (feed.last() < reader.run().last && !interrupts::came()) {
      feed.read_on(reader.run().last, print);
    }
    if (!live && !interrupts::came()) {
      print(snapshot_event(reader, false));
    }
    term.out.flush();
    was_lost = false;
  };
  return watch(store, reader, show,
               [&] { term.err.write(std::exchange(was_lost, true) ? "" : "waiting for NATS\n"); });
}

}  // namespace mkfan
