#include "frontends/cli/views/live_view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/human.hpp"
#include "frontends/cli/views/fitted_line.hpp"
#include "frontends/terminal/report.hpp"

namespace mkfan {
namespace {

using screen_lines = std::vector<std::string>;

constexpr std::size_t gauge_columns = 20;
constexpr std::size_t width_without_limit = 120;
/// A cap is worth a warning colour from this share on.
constexpr double nearly_spent = 0.8;

/// The size and the colours of the screen.
struct canvas {
  std::size_t width;
  palette paint;

  [[nodiscard]] fitted_line line() const { return {width, paint}; }
  [[nodiscard]] fitted_line row(std::string_view label) const {
    return line().add(fmt::format("{:<10}", label), style::dim);
  }
};

struct section {
  std::string title;
  screen_lines rows;
  std::size_t shown = 0;
};

std::uint64_t tokens_billed(const value& snapshot) {
  return as_count(snapshot["usage"]["input_tokens"]) + as_count(snapshot["usage"]["output_tokens"]);
}

std::string gauge(double share) {
  std::string bar;
  for (std::size_t column = 0; column < gauge_columns; ++column) {
    bar += static_cast<double>(column) + 0.5 < share * gauge_columns ? "█" : "░";
  }
  return bar;
}

std::string title_line(const value& snapshot, const canvas& screen) {
  const std::string& status = snapshot["status"].text();
  return screen.line()
      .add(snapshot["run"].text() + "  ", style::bold)
      .add(status, style_of_status(status))
      .add(fmt::format("  {} · {}", snapshot["machine"].text(),
                       human_duration(snapshot["seconds"].number_or(0))))
      .add(snapshot["provider"].truthy() ? " · " + snapshot["provider"].text() : "")
      .text();
}

std::string cap_line(std::string_view label, const std::string& amounts, double share, const canvas& screen) {
  fitted_line line = screen.row(label).add(amounts);
  if (line.columns_left() >= gauge_columns + 2) {  // A gauge that is cut would look fuller than it is.
    line.add("  " + gauge(share), share >= nearly_spent ? style::yellow : style::cyan);
  }
  return line.text();
}

screen_lines figure_lines(const value& snapshot, const canvas& screen) {
  const value& limits = snapshot["limits"];
  const value& branches = snapshot["branches"];
  screen_lines lines;
  if (branches["total"].truthy()) {
    lines.push_back(screen.row("branches")
                        .add(human_count(as_count(branches["ok"])) + " ok", style::green)
                        .add(" · ")
                        .add(human_count(as_count(branches["failed"])) + " failed",
                             branches["failed"].truthy() ? style::red : style::plain)
                        .add(branches["waiting"].truthy()
                                 ? " · " + human_count(as_count(branches["waiting"])) + " waiting"
                                 : "",
                             style::yellow)
                        .add(" · " + human_count(as_count(branches["pending"])) + " pending")
                        .text());
  }
  fitted_line calls = screen.row("calls").add(human_count(as_count(snapshot["calls"])) + " answered");
  if (snapshot["status"].text() == "running") {
    const std::uint64_t most = as_count(limits["concurrency"]);
    calls.add(" · " + human_count(as_count(snapshot["running"])) + " running")
        .add(most > 0 ? " of at most " + human_count(most) : "");
  }
  lines.push_back(calls.text());
  const std::uint64_t tokens = tokens_billed(snapshot);
  const std::uint64_t token_cap = as_count(limits["max_tokens"]);
  lines.push_back(token_cap > 0
                      ? cap_line("tokens", human_count(tokens) + " of " + human_count(token_cap),
                                 static_cast<double>(tokens) / static_cast<double>(token_cap), screen)
                      : screen.row("tokens").add(human_count(tokens)).text());
  for (const value& batch : snapshot["batches"].items()) {
    lines.push_back(screen.row("batch").add(batch_text(batch)).text());
  }
  if (const double* spent = snapshot["cost_usd"].if_float()) {
    const double cap = limits["max_cost_usd"].number_or(0);
    lines.push_back(
        cap > 0 ? cap_line("spent", human_dollars(*spent) + " of " + human_dollars(cap), *spent / cap, screen)
                : screen.row("spent").add(human_dollars(*spent)).text());
  }
  if (const std::string saved = savings_text(snapshot); !saved.empty()) {
    lines.push_back(screen.row("saved").add(saved).text());
  }
  return lines;
}

screen_lines remark_lines(const value& snapshot, const canvas& screen) {
  screen_lines lines;
  for (const value& note : snapshot["notes"].items()) {
    lines.push_back(screen.row("note").add(note.text(), style::yellow).text());
  }
  if (snapshot["wait"].truthy()) {
    lines.push_back(screen.row("note").add(snapshot["wait"]["cause"].text(), style::yellow).text());
  }
  for (const char* key : {"error", "ask", "hint"}) {
    if (snapshot[key].truthy()) {
      lines.push_back(screen.row(key).add(snapshot[key].text(), style::yellow).text());
    }
  }
  return lines;
}

std::string padded(const std::string& name, const value& list, std::string_view key) {
  std::size_t widest = 0;
  for (const value& each : list.items()) {
    widest = std::max(widest, display_width(printable_line(each[key].text())));
  }
  return "  " + name + std::string(widest - display_width(printable_line(name)) + 2, ' ');
}

std::vector<section> sections_of(const value& snapshot, const canvas& screen) {
  section failures{"Failures"};
  for (const value& group : snapshot["failure_groups"].items()) {
    failures.rows.push_back(
        screen.line()
            .add(fmt::format("  {} × ", human_count(as_count(group["count"]))), style::red)
            .add(group["examples"].truthy() ? group["examples"].items()[0].text() : "", style::cyan)
            .add("  " + group["cause"].text())
            .text());
  }
  section workers{"Workers"};
  for (const value& worker : snapshot["workers"].items()) {
    workers.rows.push_back(screen.line()
                               .add(padded(worker["name"].text(), snapshot["workers"], "name"))
                               .add(human_count(as_count(worker["running"])) + " running")
                               .text());
  }
  section slowest{"Slowest"};
  for (const value& task : snapshot["slowest"].items()) {
    slowest.rows.push_back(screen.line()
                               .add(padded(task["branch"].text(), snapshot["slowest"], "branch"), style::cyan)
                               .add(human_duration(task["seconds"].number_or(0)))
                               .add(" on " + task["worker"].text(), style::dim)
                               .text());
  }
  return {std::move(failures), std::move(workers), std::move(slowest)};
}

/// Deals the lines out in turn, so that fifty workers do not push the failures off the screen.
void share_out(std::vector<section>& sections, std::size_t lines) {
  constexpr std::size_t lines_of_first_row = 3;  // With its title, and the gap above that.
  for (bool dealt = true; std::exchange(dealt, false);) {
    for (section& each : sections) {
      const std::size_t needed = each.shown == 0 ? lines_of_first_row : 1;
      if (each.shown < each.rows.size() && needed <= lines) {
        lines -= needed;
        ++each.shown;
        dealt = true;
      }
    }
  }
}

}  // namespace

void live_view::observe(value snapshot, const std::string& state) {
  snapshot_ = std::move(snapshot);
  const value& progress = snapshot_["progress"];
  progress_ = {.label = progress.truthy() ? progress["state"].text() : state,
               .total = as_count(progress["total"]),
               .done = as_count(progress["done"]),
               .failed = as_count(snapshot_["failures"]),
               .tokens = tokens_billed(snapshot_)};
  if (!snapshot_["seconds_left"].is_null()) {
    progress_.rate = snapshot_["rate"].number_or(0);
    progress_.seconds_left = snapshot_["seconds_left"].number_or(0);
  }
}

std::vector<std::string> live_view::render(std::size_t width, std::size_t height, palette paint) const {
  const canvas screen{width, paint};
  screen_lines lines{title_line(snapshot_, screen)};
  if (snapshot_["status"].text() == "running") {
    lines.push_back(progress_line(progress_, width != 0 ? width : width_without_limit, paint));
  }
  lines.emplace_back();
  for (const screen_lines& more : {figure_lines(snapshot_, screen), remark_lines(snapshot_, screen)}) {
    lines.insert(lines.end(), more.begin(), more.end());
  }
  const std::size_t room = height != 0 ? height : SIZE_MAX;
  lines.resize(std::min(lines.size(), room));
  std::vector<section> sections = sections_of(snapshot_, screen);
  share_out(sections, room - lines.size());
  for (const auto& [title, rows, shown] : sections) {
    if (shown > 0) {
      const std::string part = shown < rows.size() ? fmt::format("  {} of {}", shown, rows.size()) : "";
      lines.insert(lines.end(), {"", screen.line().add(title, style::bold).add(part, style::dim).text()});
      lines.insert(lines.end(), rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(shown));
    }
  }
  return lines;
}

}  // namespace mkfan
