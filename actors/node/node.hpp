#pragma once

#include "actors/worker/backend_factory.hpp"
#include "runtime/schedule/heard_clock.hpp"
#include "wire/ports/ports.hpp"

namespace mkfan {

struct node_settings {
  std::string name;
  std::size_t slots = 0;  ///< The most calls in flight, over all runs. The limit on open files may lower it.
  duration lease = default_lease;
  /// Whether it announces itself and claims the registry's open runs. Otherwise it has only those that
  /// `supervise` gives it.
  bool joins_cluster = false;
  std::shared_ptr<class work_observer> observer;
  std::size_t actor_threads = 0;  ///< 0 for as many as suit the cores.
  std::string id;                 ///< Empty for a new one.
};

[[nodiscard]] std::string new_node_id();

/// A worker and any number of supervisors, as actors. One alone and one of fifty are the same but for their
/// ports. Its methods are thread-safe and return at once; callbacks run on its threads and must not block.
class node {
public:
  node(port_set ports, std::shared_ptr<backend_factory> backends, node_settings settings);
  /// Ends every actor where it stands. Calls in flight are abandoned.
  ~node();

  /// Claims a run that the caller knows to have no live owner. `done` is told why the store failed or
  /// what fault kept coming back, or nothing once the run has ended or has another owner.
  void supervise(const std::string& run, std::function<void(const std::string& trouble)> done);
  /// Reaches a run that `supervise` was given, without a trip through its inbox.
  void steer(const std::string& run, const pb::Control& control);
  /// Lets the calls in flight land, gives back all other work, and hands its runs over.
  void drain(std::function<void()> done);

private:
  class parts;
  std::unique_ptr<parts> parts_;
};

}  // namespace mkfan
