#include "frontends/http/serve.hpp"

#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/store_flags.hpp"

namespace mkfan {

command serve_command() {
  command self{.name = "serve",
               .summary = "Serve the dashboard, the HTTP API and metrics",
               .examples = {"mkfan serve", "mkfan serve --nats nats://queue:4222 --listen 0.0.0.0:8080"},
               .log_level = "info"};
  auto& args = self.runs(serve);
  self.options.add("--listen ADDR", args.listen, "HOST:PORT; beyond loopback it needs MKFAN_SERVE_TOKEN");
  add_store_flags(self.options, args.store);
  return self;
}

}  // namespace mkfan
