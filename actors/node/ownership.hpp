#pragma once

#include "actors/node/membership.hpp"
#include "wire/journal/registry.hpp"

namespace mkfan {

/// Which runs a node supervises: when it claims one, claims it again after a fault, and hands it over, and
/// when it has drained. Pure, so the node's actor and the simulation drive the same rules.
class ownership {
public:
  /// How often the supervisor of one run is started again before its fault is reported.
  static constexpr int most_restarts = 3;

  /// Read the run's journal, then call `on_loaded`, or `forget` if there is nothing to supervise.
  struct load {
    std::string run;
    std::vector<std::string> open_keys;  ///< By which the registry had it as open, before this read.
  };
  struct effects {
    std::vector<load> loads;
    std::vector<std::string> hand_overs;
    bool has_drained = false;
  };

  ownership(std::string node, std::string name, duration lease, instant now);

  [[nodiscard]] const membership& cluster() const { return cluster_; }
  void on_presence(const pb::Presence& heard, instant now) { cluster_.on_presence(heard, now); }
  void on_open_runs(registry::key_lists open);
  /// Nothing is claimed until the worker has been heard, nor again after `drain`.
  void on_worker(bool is_idle) { worker_is_idle_ = is_idle; }
  /// The caller knows that this run has no live owner.
  void entrust(const std::string& run) { entrusted_.insert(run); }
  void drain();

  /// The claim with which to start a supervisor, if the run is to be this node's. Its journal names `owner`.
  [[nodiscard]] std::optional<supervising::claim> on_loaded(const std::string& run, const std::string& owner);
  /// The run's supervisor has thrown. True if the run will be claimed again; if not, call `forget`.
  [[nodiscard]] bool on_fault(const std::string& run);
  /// The run's supervisor has lost an append. True if the run will be claimed again; if not, call `forget`.
  [[nodiscard]] bool on_deposed(const std::string& run);
  /// The run has no supervisor here, and gets one only if the cluster leaves it without.
  void forget(const std::string& run);

  /// Call after any events, and at `next_wake`.
  [[nodiscard]] effects flush(instant now);
  [[nodiscard]] instant next_wake(instant now) const { return cluster_.next_wake(now); }
  /// Adds who the node is, and the runs that it owns. Returns the subjects to send that to.
  [[nodiscard]] std::vector<std::string> announce(pb::Presence& presence);

private:
  struct restarts {
    int count = 0;
    int stray_appends = 0;  ///< Each supervisor that failed may have left one on its way to the store.
  };

  [[nodiscard]] bool wants_runs() const;
  [[nodiscard]] bool has_lost_its_keys(const std::string& run, const registry::key_lists& open) const;
  [[nodiscard]] std::optional<supervising::claim> claim_on(const std::string& run, const std::string& owner);
  void reclaim(const std::string& run);
  void start_loading(const std::string& run, effects& due);

  std::string node_;
  std::string name_;
  duration lease_;
  membership cluster_;
  registry::key_lists open_;
  std::set<std::string> entrusted_;
  std::set<std::string> loading_;
  std::set<std::string> hosted_;
  std::set<std::string> reclaiming_;
  std::set<std::string> unlisted_;  ///< Hosted, and to be handed over at the next flush.
  std::map<std::string, restarts> restarts_;
  std::optional<bool> worker_is_idle_;
  bool draining_ = false;
};

}  // namespace mkfan
