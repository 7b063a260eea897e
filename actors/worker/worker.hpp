#pragma once

#include <set>

#include "actors/worker/session.hpp"

namespace mkfan::working {

/// The part of a node that runs tasks. It answers offers, and shares its slots evenly among the runs that
/// have work. Pure, like the supervisor: it is told events and the time, and `flush` returns what to do.
class worker {
public:
  worker(worker_settings settings, std::shared_ptr<backend_factory> backends);
  worker(const worker&) = delete;
  worker& operator=(const worker&) = delete;

  void receive(pb::Envelope message, instant now);
  void stepped(job_id job, branch_step step, instant now);
  /// The job's branch has thrown, and is gone. Its task runs again from the journal, or in the end halts its
  /// run.
  void on_branch_failed(job_id job, const std::string& what, instant now);
  void on_cache_get(job_id job, const std::optional<std::string>& stored, instant now);
  void on_result(job_id job, call_result result, instant now);
  void on_cache_put(job_id job, instant now);
  void on_chore_done(std::uint64_t uid, pb::ChoreResult result, instant now);

  /// The runs that the registry has as open. A silent supervisor of any other has ended for good.
  void keep_only(const std::set<std::string>& open_runs);
  /// How many other nodes are calling each provider.
  void share_with(std::map<std::string, std::size_t> others, instant now);
  /// Takes no more tasks, and gives back those that it has.
  void drain();

  /// Call after any events, and at `next_wake`.
  [[nodiscard]] std::vector<effect> flush(instant now);
  [[nodiscard]] instant next_wake() const;

  /// How many runs it is working on.
  [[nodiscard]] std::size_t session_count() const { return sessions_.size(); }
  /// Fills in the slots, the counts and the providers in use.
  void describe(pb::Presence& presence) const;

private:
  /// A run that this worker stays away from for a while.
  struct snooze {
    std::uint64_t epoch = 0;
    instant until{0};
    duration length{0};
  };

  void on_offer(const pb::Offer& offer);
  void decline(const pb::Offer& offer, const std::string& reason);
  void snooze_run(std::uint64_t uid, std::uint64_t epoch);
  void share_slots();
  [[nodiscard]] session* find(std::uint64_t uid);
  [[nodiscard]] session* find_by_id(std::uint64_t session_id);

  worker_context context_;
  std::shared_ptr<backend_factory> backends_;
  std::map<std::uint64_t, std::unique_ptr<session>> sessions_;  ///< By the run's uid.
  std::map<std::uint64_t, snooze> snoozes_;
  bool draining_ = false;
};

}  // namespace mkfan::working
