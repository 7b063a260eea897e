#include "frontends/terminal/progress_bar.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/human.hpp"

namespace mkfan {
namespace {

constexpr std::size_t most_label_columns = 24;
constexpr std::size_t least_bar_columns = 10;
constexpr std::size_t most_bar_columns = 30;
constexpr std::string_view gap = "  ";

/// The order in which parts give way on a narrow terminal.
enum class priority { tokens, rate, cost, label, time_left, note, failures, count };

struct part {
  priority keep;
  std::string text;
  style look = style::plain;
};

std::string rate_text(double per_second) {
  if (per_second >= 1) {
    return compact_count(per_second) + "/s";
  }
  return per_second * 60 >= 1 ? compact_count(per_second * 60) + "/min"
                              : compact_count(per_second * 3600) + "/h";
}

std::vector<part> parts_of(const run_progress& report) {
  std::vector<part> parts{
      {priority::label, cut_to_width(printable_line(report.label), most_label_columns), style::bold}};
  if (report.total > 0) {
    parts.push_back({priority::count, human_count(report.done) + "/" + human_count(report.total)});
  }
  if (report.failed > 0) {
    parts.push_back({priority::failures, human_count(report.failed) + " failed", style::red});
  }
  if (report.rate && report.seconds_left) {
    parts.push_back({priority::rate, rate_text(*report.rate)});
    parts.push_back({priority::time_left, human_duration(std::max(1.0, *report.seconds_left)) + " left"});
  }
  parts.push_back({priority::tokens, compact_count(static_cast<double>(report.tokens)) + " tokens"});
  if (report.cost_usd) {
    parts.push_back({priority::cost, human_dollars(*report.cost_usd)});
  }
  if (!report.notes.empty()) {
    const std::string notes = fmt::format("{}", fmt::join(report.notes, "; "));
    parts.push_back({priority::note, printable_line(notes), style::yellow});
  }
  std::erase_if(parts, [](const part& each) { return each.text.empty(); });
  return parts;
}

std::size_t columns_of(const std::vector<part>& parts) {
  std::size_t columns = 0;
  for (const part& each : parts) {
    columns += display_width(each.text) + gap.size();
  }
  return columns - gap.size();
}

/// A note is cut rather than dropped, since it tells why nothing moves.
void fit(std::vector<part>& parts, std::size_t width) {
  while (columns_of(parts) > width) {
    const auto least = std::min_element(parts.begin(), parts.end(),
                                        [](const part& a, const part& b) { return a.keep < b.keep; });
    const std::size_t others = columns_of(parts) - display_width(least->text);
    if (parts.size() == 1 || (least->keep == priority::note && others < width)) {
      least->text = cut_to_width(least->text, width - others);
    } else {
      parts.erase(least);
    }
  }
}

std::string bar_text(const run_progress& report, std::size_t columns) {
  const std::uint64_t filled = std::min(report.done, report.total) * columns / report.total;
  std::string bar;
  for (std::size_t column = 0; column < columns; ++column) {
    bar += column < filled ? "█" : "░";
  }
  return bar;
}

}  // namespace

std::string progress_line(const run_progress& report, std::size_t width, palette paint) {
  std::vector<part> parts = parts_of(report);
  fit(parts, width);
  const std::size_t spare = width - columns_of(parts);
  const auto count =
      std::find_if(parts.begin(), parts.end(), [](const part& each) { return each.keep == priority::count; });
  if (count != parts.end() && spare >= least_bar_columns + gap.size()) {
    // In steps, so that the bar does not twitch as the numbers beside it grow.
    const std::size_t columns = (spare - gap.size()) / least_bar_columns * least_bar_columns;
    parts.insert(count, {{}, bar_text(report, std::min(columns, most_bar_columns)), style::cyan});
  }
  std::string line;
  for (const part& each : parts) {
    line.append(line.empty() ? "" : gap).append(paint(each.look, each.text));
  }
  return line;
}

void progress_bar::update(const run_progress& report) {
  if (!stream_.is_interactive()) {
    return;
  }
  // Writing in the last column makes some terminals start a new line.
  const std::size_t width = std::max<std::size_t>(stream_.width(), 1) - 1;
  stream_.write(std::string{erase_line} + progress_line(report, width, stream_.paint));
  stream_.flush();
  drawn_ = true;
}

void progress_bar::clear() {
  if (std::exchange(drawn_, false)) {
    stream_.write(erase_line);
    stream_.flush();
  }
}

}  // namespace mkfan
