#include "frontends/cli/views/quality_text.hpp"

#include <fmt/format.h>

#include <span>

#include "base/human.hpp"

namespace mkfan {
namespace {

constexpr std::size_t classes_shown = 100;

std::string percent_text(std::optional<double> share) {
  return share ? fmt::format("{:.1f}%", *share * 100) : "-";
}

/// ` · 3 pending`, or nothing for none.
std::string if_any(std::uint64_t count, std::string_view what) {
  return count == 0 ? "" : fmt::format(" · {} {}", human_count(count), what);
}

table_cell label_cell(const label& shown) {
  if (!shown.text) {
    return {"(failed)", style::red};
  }
  return shown.text->empty() ? table_cell{"(blank)", style::dim} : table_cell{*shown.text};
}

void print_pairs(const std::vector<label_pair>& pairs, const char* from, const char* to,
                 const std::string& run, terminal& term) {
  if (pairs.empty()) {
    return;
  }
  text_table table{{{from}, {to}, {"ROWS", true}, {"SUCH AS", false, true}}};
  for (const label_pair& each : pairs) {
    table.add({label_cell(each.from), label_cell(each.to), human_count(each.count), each.examples.front()});
  }
  term.out.write("\n");
  term.print(table);
  term.out.write(
      fmt::format("\n`mkfan trace {} {}` shows one\n", run, printable_line(pairs.front().examples.front())));
}

void print_classes(const std::vector<class_score>& classes, terminal& term) {
  text_table table{{{"CLASS"}, {"ROWS", true}, {"PRECISION", true}, {"RECALL", true}}};
  for (const class_score& each : std::span{classes}.first(std::min(classes.size(), classes_shown))) {
    table.add(
        {each.name, human_count(each.support), percent_text(each.precision()), percent_text(each.recall())});
  }
  term.print(table);
  if (classes.size() > classes_shown) {
    term.out.write(
        fmt::format("and {} more, which --format json lists\n", human_count(classes.size() - classes_shown)));
  }
}

void print_remarks(const std::vector<std::string>& warnings, terminal& term) {
  for (const std::string& each : warnings) {
    term.report({.level = severity::warning, .message = each});
  }
}

}  // namespace

void print_score(const run_score& score, terminal& term) {
  print_remarks(score.warnings, term);
  if (term.json()) {
    term.print_json(to_document(score));
    return;
  }
  const auto [low, high] = wilson_interval(score.correct, score.scored);
  term.out.write(fmt::format("{} right (95% interval {} to {})\n{} of {}{}{}{}\n\n",
                             term.out.paint(style::bold, percent_text(score.accuracy())), percent_text(low),
                             percent_text(high), human_count(score.correct), counted(score.scored, "row"),
                             if_any(score.failed, "failed"), if_any(score.pending, "more pending"),
                             if_any(score.unlabelled, "more with no gold label")));
  print_classes(score.classes, term);
  print_pairs(score.confusions, "GOLD", "ANSWER", score.run, term);
}

void print_diff(const run_diff& diff, terminal& term) {
  print_remarks(diff.warnings, term);
  if (term.json()) {
    term.print_json(to_document(diff));
    return;
  }
  term.out.write(fmt::format("{} · {} the same{}{}{}\n\n",
                             term.out.paint(style::bold, human_count(diff.changed) + " changed"),
                             human_count(diff.same), if_any(diff.pending, "pending"),
                             if_any(diff.a.alone, "only in A"), if_any(diff.b.alone, "only in B")));
  text_table bills{{{""}, {"RUN", false, true}, {"ROWS", true}, {"TOKENS", true}, {"COST", true}}};
  for (const diff_side* side : {&diff.a, &diff.b}) {
    bills.add({side == &diff.a ? "A" : "B", side->run, human_count(side->rows),
               human_count(static_cast<std::uint64_t>(side->tokens)),
               side->cost_usd ? human_dollars(*side->cost_usd) : "-"});
  }
  term.print(bills);
  print_pairs(diff.flips, "A", "B", diff.b.run, term);
}

}  // namespace mkfan
