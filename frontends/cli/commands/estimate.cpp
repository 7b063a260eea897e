#include <fmt/format.h>

#include "base/human.hpp"
#include "client/estimate/estimator.hpp"
#include "client/inspect/summary.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/run_flags.hpp"
#include "frontends/cli/flags/store_flags.hpp"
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
  run_options options;
  store_options store;
  std::optional<std::size_t> pilot_rows;
  std::optional<std::int64_t> reply_tokens;
  std::string unused_output;
};

void warn_of_caps(const run_limits& limits, estimate& expected) {
  const auto compare = [&](const advice& option, double cap, double low, double high) {
    if (cap < high) {
      expected.warnings.push_back(fmt::format("{} {} stop the run before its end", program_wording()(option),
                                              cap < low ? "will" : "may"));
    }
  };
  if (limits.max_tokens) {
    compare(advise("max-tokens-option"), static_cast<double>(*limits.max_tokens),
            expected.low.input_tokens + expected.low.output_tokens,
            expected.high.input_tokens + expected.high.output_tokens);
  }
  if (limits.max_usd && expected.priced) {
    compare(advise("max-cost-option"), *limits.max_usd, expected.low.usd, expected.high.usd);
  }
}

/// `pilot` is the snapshot of the pilot's run, or null.
void print_estimate(estimate expected, const value& pilot, terminal& term) {
  if (const auto failures = static_cast<std::uint64_t>(pilot["failures"].integer_or(0)); failures > 0) {
    expected.warnings.push_back(
        program_wording()(advise("pilot-failures", {{"branches", counted(failures, "branch", "branches")},
                                                    {"run", pilot["run"].text()}})));
  }
  for (const std::string& warning : expected.warnings) {
    term.report({.level = severity::warning, .message = warning});
  }
  if (term.json()) {
    value_map document = to_document(expected);
    if (!pilot.is_null()) {
      document.set("pilot", pilot);
    }
    term.print_json(document);
    return;
  }
  term.out.write(render(expected, term.out.paint));
  term.out.write(pilot.is_null() ? ""
                                 : fmt::format("Pilot {}: {}\n", pilot["run"].text(), spending_line(pilot)));
}

exit_code estimate_machine(const estimate_arguments& args, terminal& term) {
  estimator job{{load_machines(args.machine, args.options.strict), args.options},
                args.reply_tokens,
                program_wording(),
                warnings_on(term)};
  // Before the pilot too, so that a machine which cannot be estimated costs nothing.
  estimate expected = job.result();
  value pilot;
  if (args.pilot_rows) {
    const launch_request sample = job.pilot(*args.pilot_rows);
    const run_store store = open_store(args.store);
    followed_run followed{store, launch(sample, store, warnings_on(term)), interrupts::wake};
    if (!wait_for_end(followed, term)) {
      return exit_code::interrupted;
    }
    run_reader reader = followed.ended();
    if (standing_of(reader, false).status != run_status::done) {
      term.report({.message = "the pilot did not finish, so there is no estimate; its result follows"});
      return report_run(reader, {store, reader, {.with_trace = false}}, term);
    }
    job.learn_from(reader);
    expected = job.result();
    pilot = snapshot_document(reader, false);
  }
  warn_of_caps(args.options, expected);
  print_estimate(std::move(expected), pilot, term);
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
  add_run_flags(self.options, args.options, {option_group::list});
  add_run_flags(self.options, args.options);
  add_store_flags(self.options, args.store);
  return self;
}

}  // namespace mkfan
