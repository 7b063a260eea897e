#include "actors/node/node.hpp"

#include <caf/actor_system_config.hpp>
#include <caf/send.hpp>

#include <algorithm>

#include "actors/node/io_pool.hpp"
#include "actors/node/node_actor.hpp"
#include "base/os/race_annotations.hpp"
#include "workers/http/client.hpp"

namespace mkfan {
namespace {

/// A step of an actor takes microseconds, about what it costs to wake another thread for it. The other
/// cores are left to HTTP and to the store.
std::size_t threads_for_these_cores() {
  return std::clamp<std::size_t>(std::thread::hardware_concurrency() / 4, 1, 4);
}

/// CAF leaves a reference to its logger in each thread that starts a system or spawns, and a system that ends
/// on another thread would wait for it for ever.
void let_go_of_logger() {
  CAF_SET_LOGGER_SYS(nullptr);
}

}  // namespace

/// CAF's actor system, with its threads.
class actor_scheduler {
public:
  explicit actor_scheduler(std::size_t threads) {
    // The default policy polls, and so burns a fifth of a core on a node that is nearly idle.
    config_.set("scheduler.policy", caf::atom("sharing"));
    config_.set("scheduler.max-threads", threads != 0 ? threads : threads_for_these_cores());
    system_.emplace(config_);
  }

  ~actor_scheduler() {
    const unchecked_section own_actors_of_caf;
    system_.reset();
  }

  [[nodiscard]] caf::actor_system& system() { return *system_; }

private:
  caf::actor_system_config config_;
  std::optional<caf::actor_system> system_;
};

class node::parts {
public:
  parts(port_set ports, std::shared_ptr<backend_factory> backends, node_settings settings)
      : scheduler_{settings.actor_threads},
        context_{scheduler_.system(), std::move(ports), settings.observer, journal_io_,
                 content_io_,         cache_io_,        batch_io_},
        root_{spawn_node(context_, std::move(settings), std::move(backends))} {
    let_go_of_logger();
  }

  /// Waits for the actors, and then for their writes.
  ~parts() {
    caf::anon_send_exit(root_, caf::exit_reason::user_shutdown);
    scheduler_.system().await_all_actors_done();
    journal_io_.finish();
    content_io_.finish();
    cache_io_.finish();
    batch_io_.finish();
  }

  [[nodiscard]] const node_actor& root() const { return root_; }

private:
  actor_scheduler scheduler_;
  io_pool journal_io_{8};
  io_pool content_io_{4};
  io_pool cache_io_{4};
  io_pool batch_io_{64};  ///< A run has one chore at a time, and a creation must not wait for a thread.
  node_context context_;
  node_actor root_;
};

node::node(port_set ports, std::shared_ptr<backend_factory> backends, node_settings settings) {
  settings.slots = std::min(settings.slots, connection_capacity());
  parts_ = std::make_unique<parts>(std::move(ports), std::move(backends), std::move(settings));
}

node::~node() = default;

void node::supervise(const std::string& run, std::function<void(const std::string& trouble)> done) {
  caf::anon_send(parts_->root(), supervise_run{run, std::move(done)});
}

void node::steer(const std::string& run, const pb::Control& control) {
  caf::anon_send(parts_->root(), steer_run{run, control});
}

void node::drain(std::function<void()> done) {
  caf::anon_send(parts_->root(), drain_node{std::move(done)});
}

}  // namespace mkfan
