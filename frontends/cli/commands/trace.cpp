#include "client/inspect/branch_document.hpp"
#include "client/inspect/progress.hpp"
#include "client/store/run_status.hpp"
#include "conformance/runner/branch_scenario.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/store_flags.hpp"
#include "frontends/cli/views/trace_text.hpp"

namespace mkfan {
namespace {

struct trace_arguments {
  std::string run;
  std::string branch;
  bool failed = false;
  std::size_t limit = 100;
  bool as_test = false;
  store_options store;
};

exit_code show_failures(run_reader& reader, std::size_t limit, terminal& term) {
  const value_list groups = failures_document(reader, limit != 0 ? limit : SIZE_MAX);
  term.json() ? term.print_json(
                    value_map{{"run", reader.id()}, {"failures", failures_of(reader)}, {"groups", groups}})
              : term.out.write(failures_text(reader.id(), groups, term.out.paint));
  return exit_code::done;
}

exit_code write_as_test(run_reader& reader, const std::string& branch, terminal& term) {
  const branch_scenario made = scenario_of(reader, branch);
  term.out.write("# mkfan test " + printable_line(made.machine) + " --script FILE\n" + made.script);
  term.out.flush();
  for (const std::string& departure : made.departures) {
    term.report({.code = "not-reproduced",
                 .message = "the scenario does not end as the branch did: " + departure,
                 .remedy = "a scenario has no --schema and none of mkfan's guards; edit its `expect`"});
  }
  return made.departures.empty() ? exit_code::done : exit_code::failed;
}

exit_code show_trace(const trace_arguments& args, terminal& term) {
  const std::string branch = args.branch == "." ? "" : args.branch;
  if (args.failed && (args.as_test || !args.branch.empty())) {
    throw input_error{{.code = "usage",
                       .message = "--failed lists the failures of the whole run",
                       .remedy = "leave out either --failed, or the branch and --as-test"}};
  }
  if (args.as_test && branch.empty()) {
    throw input_error{{.code = "usage",
                       .message = "--as-test needs a branch",
                       .remedy = "name one, as in `mkfan trace " + args.run + " map/17 --as-test`"}};
  }
  const run_store store = open_store(args.store);
  run_reader reader = store.open(args.run);
  if (args.failed) {
    return show_failures(reader, args.limit, term);
  }
  if (args.as_test) {
    return write_as_test(reader, branch, term);
  }
  const value document = branch.empty() ? top_document(store, reader) : branch_document(reader, branch);
  const auto text_of = args.branch.empty() ? steps_text : branch_text;
  term.json() ? term.print_json(document)
              : term.out.write(text_of(document, term.out.width(), term.out.paint));
  return exit_code::done;
}

}  // namespace

command trace_command() {
  command self{.name = "trace",
               .summary = "Show a run's steps, one branch with its prompts and replies, or what has failed",
               .examples = {"mkfan trace RUN", "mkfan trace RUN classify/1337", "mkfan trace RUN --failed",
                            "mkfan trace RUN classify/1337 --as-test > row.test.yaml"}};
  auto& args = self.runs(show_trace);
  self.options.add("RUN", args.run, "The run's id").required();
  self.options.add("BRANCH", args.branch,
                   "Such as map/17 or map/17/vote/2; a dot for the top machine's own calls");
  self.options.add("--failed", args.failed, "Group the failed branches, at any depth, by cause");
  self.options.add("--limit N", args.limit,
                   "With --failed, the most branches to name for a cause; 0 for all");
  self.options.add("--as-test", args.as_test, "Print the branch as a script for `mkfan test`");
  add_store_flags(self.options, args.store);
  return self;
}

}  // namespace mkfan
