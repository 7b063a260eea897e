#include "client/launch/steer.hpp"
#include "client/inspect/summary.hpp"
#include "client/launch/followed_run.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/run_flags.hpp"
#include "frontends/cli/flags/store_flags.hpp"

namespace mkfan {
namespace {

struct stop_arguments {
  std::string run;
  launched_run (*stop)(const run_store&, const std::string& run) = nullptr;
  bool wait = false;
  store_options store;
};

struct tune_arguments {
  std::string run;
  run_options options;
  store_options store;
};

/// In text, the run's id and then what `describe` says.
exit_code print_standing(const run_store& store, const std::string& run, terminal& term,
                         const std::function<std::string(const run_standing&)>& describe) {
  run_reader reader = store.open(run);
  const bool live = store.is_live(reader);
  const run_standing standing = standing_of(reader, live);
  term.json() ? term.print_json(value_map{{"run", run}, {"status", standing.name()}})
              : term.out.write(run + describe(standing) + "\n");
  return exit_code::done;
}

exit_code stop(const stop_arguments& args, terminal& term) {
  const run_store store = open_store(args.store);
  if (launched_run stopping = args.stop(store, args.run); args.wait || stopping.is_driven_here()) {
    followed_run{store, std::move(stopping)}.wait();
  }
  static_cast<void>(print_standing(store, args.run, term, [](const run_standing& now) {
    return now.status ? ": " + std::string{now.name()} : " stops once its calls in flight have landed";
  }));
  return has_failed_to_cancel(store, args.run) ? exit_code::failed : exit_code::done;
}

exit_code tune(const tune_arguments& args, terminal& term) {
  if (args.options == run_limits{}) {
    throw input_error{
        {.code = "bad-usage", .message = "no limit was given", .remedy = "`mkfan tune --help` lists them"}};
  }
  const run_store store = open_store(args.store);
  tune_run(store, args.run, args.options);
  return print_standing(store, args.run, term, [](const run_standing& now) {
    return now.status ? " will have these limits if it goes on" : " has its new limits";
  });
}

command stop_command(command self, decltype(stop_arguments::stop) how) {
  auto& args = self.runs(stop);
  args.stop = how;
  self.options.add("RUN", args.run, "The run's id").required();
  self.options.add("--wait", args.wait, "Return only once the run has stopped");
  add_store_flags(self.options, args.store);
  return self;
}

}  // namespace

command pause_command() {
  return stop_command({.name = "pause", .summary = "Suspend a live run", .examples = {"mkfan pause RUN"}},
                      [](const run_store& store, const std::string& run) {
                        pause_run(store, run);
                        return launched_run{run};
                      });
}

command cancel_command() {
  return stop_command({.name = "cancel",
                       .summary = "Halt a run, keeping what it has paid for",
                       .examples = {"mkfan cancel RUN"}},
                      cancel_run);
}

command tune_command() {
  command self{.name = "tune",
               .summary = "Change a live run's limits",
               .examples = {"mkfan tune RUN --concurrency 200 --max-cost 50"}};
  auto& args = self.runs(tune);
  self.options.add("RUN", args.run, "The run's id").required();
  add_run_flags(self.options, args.options, {option_group::limit});
  add_store_flags(self.options, args.store);
  return self;
}

}  // namespace mkfan
