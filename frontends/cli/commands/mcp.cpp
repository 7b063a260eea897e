#include "frontends/agent/mcp/stdio.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/run_flags.hpp"
#include "frontends/cli/flags/store_flags.hpp"

namespace mkfan {
namespace {

exit_code serve_mcp(const mcp::server_options& options, terminal& term) {
  mcp::serve_stdio(options, term);
  return exit_code::done;
}

}  // namespace

command mcp_command() {
  command self{.name = "mcp",
               .summary = "Let an MCP client check and run machines, over stdio",
               .examples = {"mkfan mcp --max-tokens 500000", "mkfan mcp --nats nats://queue:4222"}};
  auto& args = self.runs(serve_mcp);
  add_run_flags(self.options, args.runs, {option_group::host, option_group::grant, option_group::limit});
  add_store_flags(self.options, args.store);
  return self;
}

}  // namespace mkfan
