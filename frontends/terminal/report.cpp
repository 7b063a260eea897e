#include "frontends/terminal/report.hpp"

#include <fmt/format.h>

#include "base/human.hpp"
#include "client/inspect/agreement_document.hpp"
#include "client/inspect/progress.hpp"
#include "client/inspect/summary.hpp"
#include "client/inspect/verdict.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr std::size_t items_shown = 20;

std::uint64_t count_of(const value& number) {
  return static_cast<std::uint64_t>(number.integer_or(0));
}

exit_code code_for(run_verdict verdict) {
  switch (verdict) {
    case run_verdict::ok:
      return exit_code::done;
    case run_verdict::failed_branches:
      return exit_code::failed_branches;
    case run_verdict::suspended:
      return exit_code::suspended;
    case run_verdict::interrupted:
      return exit_code::interrupted;
    case run_verdict::halted:
      break;
  }
  return exit_code::failed;
}

void print_text(const value& result, chunk_source& chunks, terminal& term) {
  const auto show = [&](const value& each) { return each.if_string() ? each.text() : to_json(each, chunks); };
  if (!result.is_list()) {
    term.out.write(result.is_null() ? "" : printable(show(result)) + "\n");
    return;
  }
  list_reader items{result, chunks};
  for (std::size_t index = 0; index < std::min(items.size(), items_shown); ++index) {
    term.out.write(fmt::format("{}  {}\n", term.out.paint(style::dim, fmt::format("{:>2}", index)),
                               printable_line(show(items.at(index)))));
  }
  if (items.size() > items_shown) {
    term.out.write(
        term.out.paint(style::dim, fmt::format("… and {} more; --output or --format json has them all",
                                               human_count(items.size() - items_shown))) +
        "\n");
  }
}

std::string rows_read(const value& snapshot) {
  std::uint64_t rows = 0;
  for (const auto& [key, count] : snapshot["rows_read"].entries()) {
    rows += count_of(count);
  }
  return snapshot["rows_read"].truthy() ? " · " + counted(rows, "row") + " read" : "";
}

/// The class on which the most sampled rows had another cheap answer.
std::string weakest_class(const value& classes) {
  std::string text;
  std::uint64_t most = 0;
  for (const auto& [label, counts] : classes.entries()) {
    const std::uint64_t sampled = count_of(counts["sampled"]);
    if (const std::uint64_t missed = sampled - count_of(counts["agreed"]); missed > most) {
      most = missed;
      text = fmt::format("; on '{}', {} of {} sampled cheap answers differed", printable_line(label), missed,
                         sampled);
    }
  }
  return text;
}

std::string agreement_text(const value& agreement) {
  if (!agreement["sampled"].truthy()) {
    return "";
  }
  return fmt::format(
      "agreement: {} accepted, {} sampled, {} escalated{}\n"
      "  With 95% confidence, at least {:g}% of the rows of '{}' have the answer of its own tier, asked "
      "singly.\n"
      "  That says nothing of whether they are true, or of any one class{}.\n",
      human_count(count_of(agreement["accepted"])), human_count(count_of(agreement["sampled"])),
      human_count(count_of(agreement["escalated"])),
      agreement["accepted"].truthy() ? "" : "; the cheap pass saved nothing",
      agreement["target"].number_or(0) * 100, printable_line(agreement["state"].text()),
      weakest_class(agreement["classes"]));
}

/// What a person must know, whatever the format: how it ended, what failed, and what to do next.
void explain(run_reader& reader, const outcome& ended, terminal& term) {
  const palette paint = term.err.paint;
  const value snapshot = snapshot_document(reader, false);
  const std::string& run = reader.id();
  std::string text;
  for (const std::string& each : closing_warnings(reader)) {
    text += paint(style::yellow, "warning: ") + printable_line(each) + "\n";
  }
  if (const std::optional<std::int64_t> percent = cacheable_percent(reader)) {
    text += fmt::format(
        "about {}% of the input was the same in many calls; --prefix-cache lets the provider cache it\n",
        *percent);
  }
  text += ended.status == run_status::done ? agreement_text(agreement_document(reader)) : "";
  if (const std::uint64_t failures = failures_of(reader); failures > 0) {
    text += paint(style::red, counted(failures, "branch", "branches") + " failed:") + "\n" +
            failure_lines(snapshot, paint) +
            fmt::format("  `mkfan trace {0} BRANCH` shows one, and `mkfan retry {0}` redoes them\n", run);
  }
  if (!term.json() || ended.status != run_status::done) {
    const std::string& status = snapshot["status"].text();
    text += fmt::format("{}{}{}{} · {} · run {}\n", paint(style_of_status(status), status),
                        ended.error.empty() ? "" : ": " + printable_line(ended.error),
                        ended.at.empty() ? "" : " · at " + printable_line(ended.at), rows_read(snapshot),
                        spending_line(snapshot), run);
  }
  if (ended.waiting_for) {
    text += fmt::format("  {}\n  answer with: mkfan resume {} --set {}=TEXT\n",
                        printable(ended.waiting_for->ask.value_or("A person has to decide.")), run,
                        printable_line(ended.waiting_for->reply_to));
  }
  text += ended.hint.empty() ? "" : "  " + printable_line(ended.hint.text) + "\n";
  term.err.write(text);
}

}  // namespace

bool explain_files(const written_files& written, terminal& term) {
  if (!term.json() && !written.checkpoint.empty()) {
    term.err.write(fmt::format("wrote the checkpoint {}\n", printable_line(written.checkpoint)));
  }
  if (!term.json() && !written.output.empty()) {
    term.err.write(fmt::format("wrote {} to {}\n", counted(written.contents.rows, "row"),
                               printable_line(written.output)));
  }
  if (const std::size_t cells = written.contents.guarded_cells; cells > 0) {
    term.report({.level = severity::note,
                 .code = "cells-guarded",
                 .message = counted(cells, "cell") +
                            " got a leading ', since a spreadsheet would run such text as a formula",
                 .remedy = advise("keep-raw-cells")});
  }
  for (const diagnostic& each : written.findings) {
    term.report(each);
  }
  return std::ranges::find(written.findings, severity::error, &diagnostic::level) == written.findings.end();
}

exit_code report_run(run_reader& reader, const run_files& files, terminal& term) {
  const outcome ended = outcome_of(reader);
  value_map result = result_of(reader, ended, files.with_trace());
  written_files written;
  try {
    written = files.write();
  } catch (const std::exception& cause) {
    throw std::runtime_error{to_string(cause, program_wording()) + "; " + reader.word(advise("write-again"))};
  }
  if (!written.checkpoint.empty()) {
    result.set("checkpoint", written.checkpoint);
  }
  term.json() ? term.print_json(result, reader.content()) : print_text(ended.result, reader.content(), term);
  term.out.flush();
  if (!term.events()) {  // A program reads all that from the result.
    explain(reader, ended, term);
  }
  return explain_files(written, term) ? code_for(verdict_on(ended, reader)) : exit_code::failed;
}

std::string savings_text(const value& snapshot) {
  std::vector<std::string> parts;
  for (const auto& [saving, means] :
       {std::pair{"cache", "the cache"}, std::pair{"pack", "packing"},
        std::pair{"prefix_cache", "the prefix cache"}, std::pair{"batch", "batches"}}) {
    if (const double usd = snapshot["savings"][saving].number_or(0); usd > 0) {
      parts.push_back(fmt::format("{} by {}", human_dollars(usd), means));
    }
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string spending_line(const value& snapshot) {
  std::vector<std::string> parts;
  std::vector<std::string> branches;
  for (const char* kind : {"ok", "failed", "waiting", "pending"}) {
    if (const std::uint64_t count = count_of(snapshot["branches"][kind]); count > 0) {
      branches.push_back(human_count(count) + " " + kind);
    }
  }
  if (!branches.empty()) {
    parts.push_back(fmt::format("{}", fmt::join(branches, ", ")));
  }
  const value& usage = snapshot["usage"];
  parts.push_back(counted(count_of(usage["input_tokens"]) + count_of(usage["output_tokens"]), "token"));
  if (const double* spent = snapshot["cost_usd"].if_float()) {
    parts.push_back(human_dollars(*spent));
  }
  if (const std::string saved = savings_text(snapshot); !saved.empty()) {
    parts.push_back("saved " + saved);
  }
  if (const std::uint64_t hits = count_of(snapshot["cache_hits"]); hits > 0) {
    parts.push_back(human_count(hits) + " from the cache");
  }
  parts.push_back(human_duration(snapshot["seconds"].number_or(0)));
  return fmt::format("{}", fmt::join(parts, " · "));
}

std::string batch_text(const value& batch) {
  const auto count = [&](const char* name) { return static_cast<std::uint64_t>(batch[name].integer_or(0)); };
  return fmt::format("{} · {} of {}{}", batch["status"].text(), human_count(count("finished")),
                     counted(count("lines"), "line"), batch["id"].truthy() ? " · " + batch["id"].text() : "");
}

std::string failure_lines(const value& snapshot, palette paint) {
  std::string text;
  for (const value& group : snapshot["failure_groups"].items()) {
    std::vector<std::string> examples;
    for (const value& branch : group["examples"].items()) {
      examples.push_back(printable_line(branch.text()));
    }
    text += fmt::format("  {:>7} × {} {}\n", human_count(count_of(group["count"])),
                        printable_line(group["cause"].text()),
                        paint(style::dim, fmt::format("({})", fmt::join(examples, ", "))));
    if (const std::string& hint = group["hint"].text(); !hint.empty()) {
      text += fmt::format("  {:>7}   {}\n", "", printable_line(hint));
    }
  }
  return text;
}

style style_of_status(std::string_view status) {
  return status == "done"      ? style::green
         : status == "halt"    ? style::red
         : status == "running" ? style::cyan
                               : style::yellow;
}

}  // namespace mkfan
