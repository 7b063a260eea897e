#include "client/inspect/summary.hpp"
#include "client/launch/followed_run.hpp"
#include "client/launch/backends.hpp"
#include "client/launch/stored_options.hpp"
#include "frontends/cli/command_line/command.hpp"

namespace mkfan {
namespace {

struct steer_arguments {
  std::string run;
  pb::Control control;
  bool wait = false;
  store_options store;
};

exit_code steer(const steer_arguments& args, terminal& term) {
  if (!args.control.has_stop() && args.control.tune().ByteSizeLong() == 0) {
    throw input_error{
        {.code = "bad-usage", .message = "no limit was given", .remedy = "`mkfan tune --help` lists them"}};
  }
  const run_store store = open_store(args.store);
  require_prices(args.control.tune(), store.open(args.run).head().pin());
  store.steer(args.run, args.control);
  if (args.wait) {
    driver{store, {args.run}}.wait();
  }
  run_reader reader = store.open(args.run);
  const bool live = store.is_live(reader);
  const std::string_view status = standing_of(reader, live).name();
  if (term.json()) {
    term.print_json(value_map{{"run", args.run}, {"status", status}});
  } else if (args.control.has_stop()) {
    term.out.write(args.run + (live ? " stops once its calls in flight have landed\n"
                                    : ": " + std::string{status} + "\n"));
  } else {
    term.out.write(args.run + (live ? " has its new limits\n" : " will have these limits if it goes on\n"));
  }
  return exit_code::done;
}

command stop_command(command self, pb::RunStatus status, const char* error) {
  auto& args = self.runs(steer);
  args.control = stop_request(status, error);
  self.options.add("RUN", args.run, "The run's id").required();
  self.options.add("--wait", args.wait, "Return only once the run has stopped");
  add_store_options(self.options, args.store);
  return self;
}

}  // namespace

command pause_command() {
  return stop_command({.name = "pause", .summary = "Suspend a live run", .examples = {"mkfan pause RUN"}},
                      pb::SUSPENDED, "paused");
}

command cancel_command() {
  return stop_command({.name = "cancel",
                       .summary = "Halt a run, keeping what it has paid for",
                       .examples = {"mkfan cancel RUN"}},
                      pb::HALT, "cancelled");
}

command tune_command() {
  command self{.name = "tune",
               .summary = "Change a live run's limits",
               .examples = {"mkfan tune RUN --concurrency 200 --max-cost 50"}};
  auto& args = self.runs(steer);
  self.options.add("RUN", args.run, "The run's id").required();
  add_limit_flags(self.options, *args.control.mutable_tune());
  add_store_options(self.options, args.store);
  return self;
}

}  // namespace mkfan
