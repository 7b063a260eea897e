#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/store_flags.hpp"
#include "frontends/cli/views/follow.hpp"

namespace mkfan {
namespace {

struct watch_arguments {
  std::string run;
  std::string from = "start";
  store_options store;
};

exit_code watch_run(const watch_arguments& args, terminal& term) {
  const run_store store = open_store(args.store);
  run_reader reader = store.open(args.run);
  return term.json() ? follow_events(store, reader, args.from == "start", term)
                     : follow_on_screen(store, reader, term);
}

}  // namespace

command watch_command() {
  command self{
      .name = "watch",
      .summary = "Follow a run: a live view on a terminal, and JSON events in a pipe",
      .examples = {"mkfan watch RUN", "mkfan watch RUN --from now | jq 'select(.status == \"failed\")'"}};
  auto& args = self.runs(watch_run);
  self.options.add("RUN", args.run, "The run's id").required();
  self.options.add("--from WHEN", args.from, "Where the events begin").choices({"start", "now"});
  add_store_flags(self.options, args.store);
  return self;
}

}  // namespace mkfan
