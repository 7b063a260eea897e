#pragma once

#include "tests/simulation/world.hpp"

namespace mkfan::simulation {

/// What the actors of a real node do, with the world's events for mailboxes and I/O.
class sim_node {
public:
  sim_node(world& home, std::string id, std::size_t slots);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] bool is_alive() const { return alive_; }
  [[nodiscard]] bool is_cut_off() const { return world_.now() < cut_until_; }
  [[nodiscard]] bool supervises() const { return !supervisors_.empty(); }
  [[nodiscard]] const membership& cluster() const { return ownership_.cluster(); }
  [[nodiscard]] bool listens_to(const std::string& subject) const;

  void crash();
  void freeze(duration span);
  void cut_off(duration span);
  /// It leaves once it has nothing left to report.
  void drain();

  /// Runs `event` on this node, when it is next able to.
  void later(duration delay, std::function<void()> event);
  void receive(const std::string& subject, const std::string& bytes);

private:
  /// What a store answers to a supervisor that has retired is dropped.
  using supervisor_ref = std::weak_ptr<supervising::supervisor>;

  void beat();
  void announce();
  void flush();
  void wake_at(instant time);
  void load(const std::string& run);
  void flush_supervisor(const std::string& run, supervising::supervisor& supervisor);
  void end_supervisor(const std::string& run, bool is_reclaimed);
  /// Like `later`, but only once the store is in reach.
  void store_replies(const supervisor_ref& asker, std::function<void(supervising::supervisor&)> event);
  void append(const std::string& run, const supervisor_ref& asker, const supervising::append& entry);
  void perform(const std::string& run, supervising::effect& effect);
  void perform(working::effect& effect);
  void think(working::job_id job);
  void attempt(const working::attempt& call);
  void do_chore(const working::do_chore& order);
  void cache_get(const working::cache_get& wanted);
  void cache_put(const working::cache_put& entry);

  world& world_;
  std::string id_;
  std::set<std::string> subjects_;  ///< Those that it always listens to.
  std::size_t slots_;
  std::size_t in_flight_ = 0;
  working::worker worker_;
  ownership ownership_;
  std::map<std::string, std::shared_ptr<supervising::supervisor>> supervisors_;  ///< By run.
  content_cache content_{1U << 20};
  std::map<std::uint64_t, std::unique_ptr<working::branch>> branches_;
  int branch_faults_ = 0;
  bool alive_ = true;
  bool hears_all_ = true;
  bool flush_is_queued_ = false;
  instant alarm_ = never;
  instant frozen_until_{0};
  instant cut_until_{0};
};

}  // namespace mkfan::simulation
