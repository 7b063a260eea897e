#pragma once

#include <array>

#include "actors/node/local_peers.hpp"
#include "actors/node/node.hpp"
#include "actors/node/ownership.hpp"
#include "actors/node/supervisor_actor.hpp"
#include "actors/node/worker_actor.hpp"

namespace mkfan {

struct supervise_run {
  std::string run;
  std::function<void(const std::string& trouble)> done;
};
struct steer_run {
  std::string run;
  pb::Control control;
};
struct drain_node {
  std::function<void()> done;
};
struct registry_polled {
  std::optional<registry::key_lists> open;
  std::vector<registry::control_request> controls;
};
struct run_loaded {
  std::string run;
  std::shared_ptr<stored_run> stored;  ///< Null if there is nothing to supervise, or if there was trouble.
  std::string trouble;
};

/// The root of a node's actors, and the shell around its `ownership`. It spawns and monitors one worker, and
/// a supervisor for each run that it claims. An exit message ends it and them.
///
/// A supervisor that throws is replaced from the journal, a bounded number of times. The worker is not: every
/// call in flight goes with it, as at the death of the process, which the journal and the leases allow for.
using node_actor = caf::typed_actor<
    // From itself.
    caf::reacts_to<flush_due>,
    // From the transport: Presence, Wakeups, and the Offers of all supervisors.
    caf::reacts_to<arrival>,
    // From the worker.
    caf::reacts_to<worker_described>,
    // From an I/O thread: the open runs and the control requests.
    caf::reacts_to<registry_polled>,
    // From an I/O thread: the journal of a run that it may claim.
    caf::reacts_to<run_loaded>,
    // From `node::supervise`.
    caf::reacts_to<supervise_run>,
    // From `node::steer`.
    caf::reacts_to<steer_run>,
    // From `node::drain`.
    caf::reacts_to<drain_node>>;

[[nodiscard]] node_actor spawn_node(node_context& context, node_settings settings,
                                    std::shared_ptr<backend_factory> backends);

class node_state {
public:
  using actor = node_actor;

  node_state(actor::pointer self, node_context& context, node_settings settings,
             std::shared_ptr<backend_factory> backends);

  [[nodiscard]] actor::behavior_type make_behavior();

private:
  /// A run that the caller has locked.
  struct entrusted_run {
    std::function<void(const std::string& trouble)> done;
    std::vector<pb::Control> controls;  ///< For each supervisor, since one may fail before it stores them.
  };

  void handle(flush_due message);
  void handle(const arrival& message);
  void handle(worker_described& message);
  void handle(registry_polled& message);
  void handle(run_loaded& message);
  void handle(supervise_run& message);
  void handle(const steer_run& message);
  void handle(drain_node& message);
  void handle(const caf::down_msg& message);

  void on_supervisor_down(const std::string& run, const caf::error& reason);
  void on_worker_down(const caf::error& reason);
  void start_supervisor(const std::string& run, std::shared_ptr<stored_run> stored, supervising::claim claim);
  void release(const std::string& run, const std::string& trouble);
  void shut_down();

  void flush();
  void keep_in_touch(instant now);
  void poll();
  void load(ownership::load wanted);
  void sweep_if_removed(const std::string& run);
  void announce();
  void broadcast(pb::Envelope message);

  actor::pointer self_;
  node_context& context_;
  node_settings settings_;
  std::string id_;
  std::shared_ptr<local_peers> neighbours_;  ///< Null in a cluster.
  ownership ownership_;
  flush_timer flushes_;
  worker_actor worker_;
  std::optional<pb::Presence> worker_presence_;  ///< Empty until the worker is listening.
  std::string worker_trouble_;                   ///< Why there is no worker any more.
  std::map<std::string, supervisor_actor> supervisors_;
  std::map<std::string, entrusted_run> entrusted_;
  std::map<std::string, std::size_t> sharers_;
  std::array<transport::subscription, 2> subscriptions_;
  transport::subscription to_coordinators_;  ///< Only while the node is to hear every other.
  std::function<void()> drained_;
  bool polling_ = false;
  instant next_poll_{0};
  instant next_beat_{0};
};

}  // namespace mkfan

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::drain_node)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::registry_polled)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::run_loaded)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::steer_run)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::supervise_run)
