#include <fmt/format.h>

#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/run_flags.hpp"
#include "frontends/cli/flags/store_flags.hpp"
#include "frontends/terminal/follow_run.hpp"

namespace mkfan {
namespace {

struct result_arguments {
  std::string run;
  bool wait = false;
  run_options files;
  store_options store;
};

exit_code show_result(const result_arguments& args, terminal& term) {
  const run_store store = open_store(args.store);
  run_reader reader = store.open(args.run);
  if (store.is_live(reader) && !args.wait) {
    throw input_error{{.code = "run-is-live",
                       .message = fmt::format("run '{}' is still running", args.run),
                       .remedy = advise("wait-or-look", {{"run", args.run}})}};
  }
  const run_files files{store, reader, args.files, earlier_paths::ignore};
  files.check_writable();
  files.check();
  return follow_run(store, {args.run}, args.files, earlier_paths::ignore, term);
}

}  // namespace

command result_command() {
  command self{.name = "result",
               .summary = "Print a run's result, with the output and the exit code of `run`",
               .examples = {"mkfan result RUN --wait --output labels.csv"}};
  auto& args = self.runs(show_result);
  self.options.add("RUN", args.run, "The run's id").required();
  self.options.add("--wait", args.wait, "Wait until the run ends");
  add_run_flags(self.options, args.files, {option_group::output, option_group::report});
  add_store_flags(self.options, args.store);
  return self;
}

}  // namespace mkfan
