#include "frontends/agent/console/console.hpp"

#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/run_flags.hpp"
#include "frontends/cli/flags/store_flags.hpp"

namespace mkfan {
namespace {

exit_code open_console(const console_options& options, terminal& term) {
  run_console(options, term);
  return exit_code::done;
}

}  // namespace

command console_command() {
  command self{.name = "console",
               .summary = "Talk to an agent that finds, drafts and runs machines",
               .examples = {"mkfan console", "mkfan console --continue --agent my_agent.mkl"}};
  auto& args = self.runs(open_console);
  self.options.add("--continue", args.continues, "Go on with the latest conversation in this workspace");
  self.options.add("--agent MACHINE", args.agent, "The machine that answers, in place of the built-in one")
      .file();
  add_run_flags(self.options, args.runs, {option_group::host, option_group::limit});
  add_local_store_flag(self.options, args.store);
  return self;
}

}  // namespace mkfan
