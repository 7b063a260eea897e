#include "client/cluster/worker_node.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "actors/node/node.hpp"
#include "actors/telemetry/tracer.hpp"
#include "base/os/host_name.hpp"
#include "client/cluster/enrolment.hpp"
#include "wire/codec/envelope.hpp"

namespace mkfan {
namespace {

std::shared_ptr<configured_backends> load_own_backends(const worker_options& options,
                                                       const warning_sink& warn) {
  runtime_config config = load_config(".", options.config);
  std::ranges::for_each(config.warnings, warn);
  const routing routes = find_routing(config, options.provider);
  try {
    require_credentials(config, routes);
  } catch (const input_error& lack) {
    spdlog::warn("runs that need provider '{}' will be declined: {}", routes.providers.front().name,
                 to_string(lack, options.cluster.word));
  }
  return std::make_shared<configured_backends>(std::move(config), options.grants,
                                               configured_backends::role::one_of_many, options.provider);
}

std::array<transport::subscription, 2> hear_echoes(transport& messages, const std::string& name,
                                                   std::function<void(const worker_status&)> hear) {
  const auto receive = [name, hear = std::move(hear)](const std::string& bytes) {
    if (const auto message = open_envelope(bytes); message && message->presence().name() == name) {
      hear(status_in(message->presence()));
    }
  };
  return {messages.subscribe(subjects::everyone, receive), messages.subscribe(subjects::echo(name), receive)};
}

}  // namespace

worker_node::worker_node(worker_options options, const warning_sink& warn)
    : options_{std::move(options)}, backends_{load_own_backends(options_, warn)} {
  check_descriptors(options_.slots, warn);
  if (options_.name.empty()) {
    options_.name = host_name() + "-" + std::to_string(getpid());
  }
}

worker_node::~worker_node() = default;

bool worker_node::join(const std::function<bool()>& gives_up, extensions added) {
  store_options cluster = options_.cluster;
  cluster.nats.wait_for_server = true;
  cluster.nats.stop_waiting = gives_up;
  port_set ports;
  try {
    ports = open_ports(cluster);
  } catch (const store_unavailable&) {
    if (gives_up()) {
      return false;
    }
    throw;
  }
  if (added.on_echo) {
    echoes_ = hear_echoes(*ports.messages, name(), std::move(added.on_echo));
  }
  if (added.on_call) {
    backends_ = observed(std::move(backends_), std::move(added.on_call));
  }
  if (added.add_backends) {
    backends_ = added.add_backends(std::move(backends_), ports.messages);
  }
  const std::string id = new_node_id();
  enrolment_ =
      std::make_unique<enrolment>(ports, worker_status{.name = name(), .slots = options_.slots, .node = id});
  node_ = std::make_unique<node>(std::move(ports), backends_,
                                 node_settings{.name = name(),
                                               .slots = options_.slots,
                                               .lease = from_seconds(options_.lease_seconds),
                                               .joins_cluster = true,
                                               .observer = tracer_from_environment(name()),
                                               .id = id});
  spdlog::info("worker {} has joined {} with {} slots", name(), without_secrets(cluster.nats.url),
               options_.slots);
  return true;
}

void worker_node::drain(std::function<void()> done) {
  node_->drain(std::move(done));
}

}  // namespace mkfan
