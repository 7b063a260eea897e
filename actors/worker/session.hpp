#pragma once

#include "actors/worker/cache_writer.hpp"
#include "actors/worker/caller.hpp"
#include "wire/journal/spares.hpp"

namespace mkfan::working {

/// A worker's stretch of work on one run: the tasks that it holds, and how far each has come. A task makes
/// its next call only once the journal has its last answer, so a crash loses one reply of it at most.
class session {
public:
  session(worker_context& context, const pb::Offer& offer, run_backends terms);

  void on_offer(const pb::Offer& offer);
  void on_nudge();
  void on_orders(pb::Orders orders);
  void stepped(std::uint64_t number, branch_step step);
  void on_branch_failed(std::uint64_t number, const std::string& what);
  void on_cache_get(std::uint64_t number, const std::optional<std::string>& stored);
  void on_result(std::uint64_t number, call_result result);
  void on_cache_put() { cache_.written(); }
  [[nodiscard]] std::optional<governor::ticket> start_call(std::uint64_t number) {
    return calls_.start(number);
  }

  /// Gives back every task, after the calls in flight have landed, and then says goodbye.
  void leave();
  /// The run is over: nothing more is reported.
  void abandon();

  /// Does what time has made due.
  void tick();
  [[nodiscard]] bool can_sync() const { return link_.is_idle() && !over_; }
  /// Sends a Sync if it has a reason to. @pre `can_sync()`
  void sync(std::size_t want);
  [[nodiscard]] instant next_wake() const;

  [[nodiscard]] const std::string& run() const { return run_; }
  [[nodiscard]] const sync_link& link() const { return link_; }
  [[nodiscard]] const std::string& provider() const { return calls_.provider().name; }
  /// Whether it would take more tasks.
  [[nodiscard]] bool is_hungry() const;
  /// Tasks that take a slot: all but those that wait for a group.
  [[nodiscard]] std::size_t active() const { return active_; }
  /// Of those, how many wait for the supervisor's leave.
  [[nodiscard]] std::size_t asking() const { return std::min(calls_.asking(), active_); }
  [[nodiscard]] bool was_dismissed() const { return dismissed_; }
  [[nodiscard]] bool is_over() const { return over_; }
  [[nodiscard]] bool has_call(std::uint64_t number) const { return calls_.has(number); }
  /// When it last asked for tasks.
  [[nodiscard]] instant served_at() const { return served_at_; }

private:
  enum class phase { thinking, calling, awaiting_ack, waiting };
  struct job {
    caller::order terms;
    phase at = phase::thinking;
    std::shared_ptr<pb::Answer> answer;       ///< Given to the branch, and not reported yet.
    std::shared_ptr<call_request> next_call;  ///< Made once that answer is acknowledged.
    spare_list spares;
  };

  void take(pb::Orders& orders);
  void acknowledged(const pb::Report& report);
  void begin_call(job& from, std::shared_ptr<call_request> request);
  void conclude(std::uint64_t number, caller::verdict verdict);
  void report(job& from, pb::Report made);
  void release(std::uint64_t number);
  void revoke(task_key task);
  void remove(std::uint64_t number);
  void list_holdings(pb::Joining& joining) const;
  [[nodiscard]] job* find(task_key task);

  worker_context& context_;
  std::string run_;
  std::uint64_t uid_;
  sync_link link_;
  caller calls_;
  cache_writer cache_{context_};
  bool said_caching_ = false;
  std::string said_note_;
  std::unordered_map<std::uint64_t, job> jobs_;
  std::unordered_map<task_key, std::uint64_t> numbers_;
  std::unordered_map<task_key, int> branch_failures_;
  std::size_t active_ = 0;
  bool offered_ = true;  ///< There may be work that the last Orders did not bring.
  bool nudged_ = false;
  bool leaving_ = false;
  bool dismissed_ = false;
  bool over_ = false;
  instant busy_at_;
  instant served_at_{0};
};

}  // namespace mkfan::working
