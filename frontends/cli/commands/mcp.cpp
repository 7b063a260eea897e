#include "frontends/agent/mcp/stdio.hpp"
#include "frontends/cli/command_line/command.hpp"

namespace mkfan {
namespace {

exit_code serve_mcp(const run_flags& flags, terminal& term) {
  mcp::serve_stdio(flags, term);
  return exit_code::done;
}

}  // namespace

command mcp_command() {
  command self{.name = "mcp",
               .summary = "Let an MCP client check and run machines, over stdio",
               .examples = {"mkfan mcp --max-tokens 500000", "mkfan mcp --nats nats://queue:4222"}};
  auto& flags = self.runs(serve_mcp);
  add_host_flags(self.options, flags);
  self.options.add("--allow-write", flags.allow_write, "Let write_file write");
  add_limit_flags(self.options, flags.limits);
  add_store_options(self.options, flags.store);
  return self;
}

}  // namespace mkfan
