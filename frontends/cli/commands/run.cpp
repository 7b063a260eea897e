#include "client/launch/launch.hpp"
#include "client/store/workers.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/run_flags.hpp"
#include "frontends/cli/flags/store_flags.hpp"
#include "frontends/terminal/follow_run.hpp"

namespace mkfan {
namespace {

struct run_arguments {
  std::string machine;
  run_options options;
  store_options store;
};

exit_code run_machine(const run_arguments& args, terminal& term) {
  const launch_request request{load_machines(args.machine, args.options.strict), args.options};
  const run_store store = open_store(args.store);
  return follow_run(store, launch(request, store, warnings_on(term)), args.options, earlier_paths::keep,
                    term);
}

exit_code submit(const run_arguments& args, terminal& term) {
  const launch_request request{load_machines(args.machine, args.options.strict), args.options};
  const run_store store = open_store(args.store);
  const std::string id = launch(request, store, warnings_on(term)).id;
  term.json() ? term.print_json(value_map{{"run", id}}) : term.out.write(id + "\n");
  term.out.flush();
  if (!args.options.output.empty()) {
    term.report({.level = severity::warning,
                 .message = "submit does not wait for the run, so it writes no rows",
                 .remedy = advise("write-later", {{"run", id}, {"path", args.options.output}})});
  }
  if (list_workers(store).empty()) {
    term.report({.level = severity::warning,
                 .message = "no worker is up, so the run is waiting for one",
                 .remedy = advise("start-worker")});
  }
  return exit_code::done;
}

void declare(command& self, run_arguments& args) {
  self.options.add("MACHINE", args.machine, "A .mkl file, or a machine's name").required().file();
  add_run_flags(self.options, args.options, {option_group::list, option_group::identity});
  add_run_flags(self.options, args.options);
  add_run_flags(self.options, args.options, {option_group::output, option_group::report});
}

}  // namespace

command run_command() {
  command self{
      .name = "run",
      .summary = "Run a machine to its end, alone or on a cluster",
      .examples = {"mkfan run triage.mkl --input tickets=tickets.csv --output labels.csv --budget auto",
                   "mkfan run std_cot --set task='What is 17 * 23?' --provider sim"}};
  auto& args = self.runs(run_machine);
  declare(self, args);
  add_store_flags(self.options, args.store);
  return self;
}

command submit_command() {
  command self{
      .name = "submit",
      .summary = "Hand a run to a cluster, and return its id",
      .examples = {
          "mkfan submit triage.mkl --nats nats://queue:4222 --input tickets=all.jsonl --budget auto"}};
  auto& args = self.runs(submit);
  declare(self, args);
  add_cluster_flags(self.options, args.store);
  return self;
}

}  // namespace mkfan
