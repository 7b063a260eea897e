#include <spdlog/spdlog.h>

#include <atomic>

#include "client/cluster/worker_node.hpp"
#include "conformance/oracle/scripted_backends.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/store_flags.hpp"
#include "frontends/http/worker_monitor.hpp"
#include "frontends/terminal/follow_run.hpp"
#include "frontends/terminal/interrupts.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

struct worker_arguments : worker_options {
  std::string metrics;
};

exit_code work(const worker_arguments& args, terminal& term) {
  std::optional<serving::worker_monitor> monitor;
  std::atomic<bool> drained = false;
  worker_node self{args, warnings_on(term)};
  worker_node::extensions added{.add_backends = with_scripted_runs};
  if (!args.metrics.empty()) {
    added.on_call = monitor.emplace(args.metrics).call_counter();
    added.on_echo = [&monitor](const worker_status& echo) { monitor->hear(echo); };
  }
  const interrupts signals;
  if (!self.join(interrupts::came, std::move(added))) {
    return exit_code::done;
  }
  while (!interrupts::came()) {
    interrupts::wait(1h);
  }
  spdlog::info("draining: the calls in flight finish first; a second signal leaves at once");
  self.drain([&drained] {
    drained = true;
    interrupts::wake();
  });
  while (!drained) {
    interrupts::wait(1h);
  }
  spdlog::info("drained");
  return exit_code::done;
}

}  // namespace

command worker_command() {
  command self{.name = "worker",
               .summary = "Join a cluster: run branches, and supervise runs",
               .examples = {"mkfan worker --nats nats://queue:4222 --slots 200"},
               .log_level = "info"};
  auto& args = self.runs(work);
  self.options.add("--slots N", args.slots, "Most calls in flight").range(1, 1e6);
  self.options.add("--name NAME", args.name, "As `mkfan workers` and branch records show it (HOST-PID)");
  self.options
      .add("--lease SECONDS", args.lease_seconds, "How long it may be silent before its work goes elsewhere")
      .range(0.5, 86'400);
  self.options.add("--metrics ADDR", args.metrics, "Serve /metrics, /healthz and /readyz on HOST:PORT");
  self.options.add("--config PATH", args.config, "The runtime.yaml to use").file();
  self.options.add("--provider NAME", args.provider,
                   "For runs that name none, in place of the config's active one");
  self.options.add("--workspace DIR", args.grants.workspace, "The folder that file tools stay inside")
      .folder();
  self.options.add("--allow-write", args.grants.allow_write, "Let write_file write");
  add_cluster_flags(self.options, args.cluster);
  return self;
}

}  // namespace mkfan
