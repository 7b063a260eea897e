#include "actors/node/node.hpp"

#include <algorithm>

#include "actors/node/node_actor.hpp"
#include "workers/http/client.hpp"

namespace mkfan {
namespace {

/// A step of an actor takes microseconds, about what it costs to wake another thread for it. The other
/// cores are left to HTTP and to the store.
std::size_t actor_threads() {
  return std::clamp<std::size_t>(std::thread::hardware_concurrency() / 4, 1, 4);
}

}  // namespace

struct node::parts {
  parts(port_set ports, std::shared_ptr<backend_factory> backends, node_settings settings)
      : context{std::move(ports), actor_threads(), settings.observer},
        root{context.actors.spawn<node_actor>(context, std::move(settings), std::move(backends))} {}

  node_context context;
  address<node_actor> root;
};

node::node(port_set ports, std::shared_ptr<backend_factory> backends, node_settings settings) {
  settings.slots = std::min(settings.slots, connection_capacity());
  parts_ = std::make_unique<parts>(std::move(ports), std::move(backends), std::move(settings));
}

node::~node() {
  parts_->root.send(shut_down{});
}

void node::supervise(const std::string& run, std::function<void(const std::string& trouble)> done) {
  parts_->root.send(node_actor::supervise{run, std::move(done)});
}

void node::steer(const std::string& run, const pb::Control& control) {
  parts_->root.send(node_actor::steer{run, control});
}

void node::drain(std::function<void()> done) {
  parts_->root.send(node_actor::drain{std::move(done)});
}

}  // namespace mkfan
