#pragma once

#include "actors/node/local_peers.hpp"
#include "actors/node/membership.hpp"
#include "actors/node/node.hpp"
#include "actors/node/supervisor_actor.hpp"
#include "actors/node/worker_actor.hpp"
#include "wire/journal/registry.hpp"

namespace mkfan {

/// The root of a node's actors. It has one worker, hosts a supervisor for each run that it claims, and
/// brings them what the registry says.
class node_actor final : public actor {
public:
  struct supervise {
    std::string run;
    supervisor_actor::farewell done;
  };
  struct steer {
    std::string run;
    pb::Control control;
  };
  struct drain {
    std::function<void()> done;
  };
  struct described {
    pb::Presence presence;
    bool is_idle = false;
  };
  struct polled {
    std::optional<registry::key_lists> open;
    std::vector<registry::control_request> controls;
  };
  struct examined {
    std::string run;
    std::shared_ptr<stored_run> stored;  ///< Null if there is nothing to supervise.
  };
  struct retired {
    std::string run;
    std::string trouble;
  };

  node_actor(node_context& context, node_settings settings, std::shared_ptr<backend_factory> backends);

  void handle(supervise message);
  void handle(const steer& message);
  void handle(drain message);
  void handle(const arrival& message);
  void handle(described message);
  void handle(polled message);
  void handle(const examined& message);
  void handle(const retired& message);
  void handle(shut_down message);

private:
  void on_start() override;
  void settle() override;
  void poll();
  void examine(const std::string& run);
  void release_removed(const registry::key_lists& open);
  void sweep_if_removed(const std::string& run);
  void announce();
  void broadcast(pb::Envelope message);
  [[nodiscard]] std::set<std::string> hosted_runs() const;
  [[nodiscard]] bool wants_runs() const;

  node_context& context_;
  node_settings settings_;
  std::string id_;
  std::shared_ptr<local_peers> neighbours_;  ///< Null in a cluster.
  std::shared_ptr<backend_factory> backends_;
  membership cluster_;
  address<worker_actor> worker_;
  std::optional<described> worker_state_;  ///< Empty until the worker is listening.
  std::map<std::string, address<supervisor_actor>> hosted_;
  std::map<std::string, supervisor_actor::farewell> entrusted_;  ///< Runs that the caller has locked.
  std::multimap<std::string, pb::Control> early_controls_;
  std::set<std::string> examining_;
  registry::key_lists open_;
  std::map<std::string, std::size_t> sharers_;
  transport::subscription subscription_;
  std::function<void()> drained_;
  bool draining_ = false;
  bool polling_ = false;
  instant next_poll_{0};
  instant next_beat_{0};
};

}  // namespace mkfan
