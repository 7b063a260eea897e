#include <fmt/format.h>

#include "base/human.hpp"
#include "client/estimate/pilot_run.hpp"
#include "client/estimate/scratch_store.hpp"
#include "client/inspect/summary.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/views/estimate_report.hpp"
#include "frontends/terminal/follow_run.hpp"
#include "frontends/terminal/interrupts.hpp"
#include "frontends/terminal/report.hpp"
#include "frontends/wording/wording.hpp"

namespace mkfan {
namespace {

constexpr double most_pilot_rows = 10'000;

struct estimate_arguments {
  std::string machine;
  run_flags flags;
  std::optional<std::size_t> pilot_rows;
  std::optional<std::int64_t> reply_tokens;
  std::string unused_output;
};

estimate_request request_for(const estimate_arguments& args, const prepared_run& prepared,
                             content_reader& content) {
  const pb::Limits& limits = prepared.setup.terms.limits();
  return {.code = content.load_program(prepared.setup.top.rules.program),
          .top = prepared.setup.top,
          .provider = find_provider(prepared.backends->config(), args.flags.provider),
          .concurrency = limits.concurrency(),
          .requests_per_minute = limits.rpm(),
          .tokens_per_minute = limits.tpm(),
          .reply_tokens = args.reply_tokens,
          .word = command_line_wording};
}

void warn_of_caps(const pb::Limits& limits, estimate& quote) {
  const auto compare = [&](const char* flag, double cap, double low, double high) {
    if (cap < high) {
      quote.warnings.push_back(
          fmt::format("{} {} stop the run before its end", flag, cap < low ? "will" : "may"));
    }
  };
  if (limits.has_max_tokens()) {
    compare("--max-tokens", static_cast<double>(limits.max_tokens()),
            quote.low.input_tokens + quote.low.output_tokens,
            quote.high.input_tokens + quote.high.output_tokens);
  }
  if (limits.has_max_nano_usd() && quote.priced) {
    compare("--max-cost", static_cast<double>(limits.max_nano_usd()) / nanos_per_usd, quote.low.usd,
            quote.high.usd);
  }
}

/// `pilot` is the snapshot of the pilot's run, or null.
void print_estimate(estimate quote, const value& pilot, terminal& term) {
  if (const auto failures = static_cast<std::uint64_t>(pilot["failures"].integer_or(0)); failures > 0) {
    quote.warnings.push_back(fmt::format("{} failed in the pilot; `mkfan trace {} --failed` says why",
                                         counted(failures, "branch", "branches"), pilot["run"].text()));
  }
  for (const std::string& warning : quote.warnings) {
    term.report({.level = severity::warning, .message = warning});
  }
  if (term.json()) {
    value_map document = to_document(quote);
    if (!pilot.is_null()) {
      document.set("pilot", pilot);
    }
    term.print_json(document);
    return;
  }
  term.out.write(render(quote, term.out.paint));
  term.out.write(pilot.is_null() ? ""
                                 : fmt::format("Pilot {}: {}\n", pilot["run"].text(), spending_line(pilot)));
}

exit_code estimate_machine(const estimate_arguments& args, terminal& term) {
  const launch_request whole{load_machines(args.machine, args.flags.strict), args.flags};
  const scratch_store scratch;
  const prepared_run prepared = prepare_run(whole, scratch.get(), "estimate", warnings_on(term));
  blob_reader content{scratch.get().ports().blobs, "estimate"};
  estimate_request asked = request_for(args, prepared, content);
  // Before the pilot too, so that a machine which cannot be estimated costs nothing.
  estimate quote = estimate_run(asked, content);
  value pilot;
  if (args.pilot_rows) {
    launch_request sample = pilot_request(whole, prepared.setup, *args.pilot_rows, content);
    sample.machines.warnings.clear();
    const run_store store = open_store(args.flags.store);
    launched_run started = launch(sample, store, warnings_on(term));
    const std::string id = started.id;
    driver running{store, std::move(started), interrupts::wake};
    if (!wait_for_end(store, running, id, term)) {
      return exit_code::interrupted;
    }
    run_reader reader = store.open(id);
    if (standing_of(reader, false).status != run_status::done) {
      term.report({.message = "the pilot did not finish, so there is no estimate; its result follows"});
      return report_run(reader, {store, reader, {.trace = "none"}}, term);
    }
    asked.pilot = measure_pilot(reader, asked.provider);
    quote = estimate_run(asked, content);
    pilot = snapshot_document(reader, false);
  }
  warn_of_caps(args.flags.limits, quote);
  print_estimate(std::move(quote), pilot, term);
  return exit_code::done;
}

}  // namespace

command estimate_command() {
  command self{.name = "estimate",
               .summary = "Say what a run would take in calls, tokens, dollars and time",
               .examples = {"mkfan estimate triage.mkl --input tickets=tickets.csv",
                            "mkfan estimate triage.mkl --input tickets=tickets.csv --pilot 20"}};
  auto& args = self.runs(estimate_machine);
  self.options.add("MACHINE", args.machine, "A .mkl file, or a machine's name").required().file();
  self.options.add("--pilot N", args.pilot_rows, "Really run N rows, spread by length, and narrow the range")
      .range(1, most_pilot_rows);
  self.options.add("--reply-tokens N", args.reply_tokens, "Expect no longer reply than this (max_tokens)")
      .range(1);
  self.options.add("--output PATH", args.unused_output,
                   "Ignored, so that the command line of a run fits as it is");
  add_input_flags(self.options, args.flags);
  add_run_flags(self.options, args.flags);
  add_store_options(self.options, args.flags.store);
  return self;
}

}  // namespace mkfan
