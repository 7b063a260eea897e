#include <spdlog/spdlog.h>
#include <unistd.h>

#include <atomic>

#include "actors/telemetry/tracer.hpp"
#include "base/os/host_name.hpp"
#include "conformance/oracle/scripted_backends.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/http/worker_monitor.hpp"
#include "frontends/terminal/follow_run.hpp"
#include "frontends/terminal/interrupts.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

struct worker_arguments {
  std::size_t slots = 64;
  std::string name;
  double lease_seconds = to_seconds(default_lease);
  std::string metrics;
  std::string config;
  std::string provider;
  tool_grants grants;
  store_options store;
};

std::shared_ptr<configured_backends> load_own_backends(const worker_arguments& args, terminal& term) {
  runtime_config config = load_config(".", args.config);
  for (const diagnostic& each : config.warnings) {
    term.report(each);
  }
  const provider_config provider = find_provider(config, args.provider);
  try {
    static_cast<void>(provider_key(config, provider));
  } catch (const input_error& lack) {
    spdlog::warn("runs that need provider '{}' will be declined: {}", provider.name,
                 to_string(lack.findings().front(), command_line_wording));
  }
  return std::make_shared<configured_backends>(std::move(config), args.grants,
                                               configured_backends::role::one_of_many, args.provider);
}

exit_code work(const worker_arguments& args, terminal& term) {
  std::shared_ptr<backend_factory> backends = load_own_backends(args, term);
  check_descriptors(args.slots, warnings_on(term));
  const std::string name = args.name.empty() ? host_name() + "-" + std::to_string(getpid()) : args.name;
  std::optional<serving::worker_monitor> monitor;
  if (!args.metrics.empty()) {
    backends = monitor.emplace(args.metrics, name).meter(std::move(backends));
  }
  const interrupts signals;
  store_options store = args.store;
  store.nats.wait_for_server = true;
  store.nats.stop_waiting = interrupts::came;
  port_set ports;
  try {
    ports = open_ports(store);
  } catch (const store_unavailable&) {
    if (interrupts::came()) {
      return exit_code::done;
    }
    throw;
  }
  const transport::subscription monitored = monitor ? monitor->listen_to(*ports.messages) : nullptr;
  node_settings settings{name, args.slots, from_seconds(args.lease_seconds), true};
  settings.observer = tracer_from_environment(settings.name);
  std::atomic<bool> drained = false;
  node self{ports, with_scripted_runs(backends, ports.messages), settings};
  spdlog::info("worker {} has joined {} with {} slots", settings.name, without_secrets(store.nats.url),
               args.slots);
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
  add_cluster_options(self.options, args.store);
  return self;
}

}  // namespace mkfan
