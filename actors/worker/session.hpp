#pragma once

#include "actors/worker/cache_writer.hpp"
#include "actors/worker/caller.hpp"
#include "actors/worker/clerk.hpp"
#include "wire/journal/spares.hpp"

namespace mkfan::working {

/// A worker's part in one run, from joining to goodbye: the tasks that it holds, and how far each has come. A
/// task makes its next call only once the journal has its last answer, so a crash loses one reply of it at
/// most.
class session {
public:
  session(worker_context& context, const pb::Offer& offer, run_backends backends);

  void on_offer(const pb::Offer& offer);
  void on_nudge();
  void on_orders(pb::Orders orders);
  void stepped(std::uint64_t number, branch_step step);
  void on_branch_failed(std::uint64_t number, const std::string& what);
  void on_cache_get(std::uint64_t number, const std::optional<std::string>& stored);
  void on_result(std::uint64_t number, call_result result);
  void on_cache_put(std::uint64_t number);
  void on_chore_done(pb::ChoreResult result) { clerk_.on_done(std::move(result)); }
  [[nodiscard]] std::optional<governor::ticket> start_call(std::uint64_t number) {
    return calls_.start(number);
  }

  /// Gives back every task, after the calls in flight have completed, and then says goodbye.
  void leave();
  /// The same, and it takes no more chores either.
  void drain();
  /// The run is over: nothing more is reported.
  void abandon();

  /// Does what time has made due.
  void tick();
  [[nodiscard]] bool can_sync() const { return link_.is_idle() && !is_over(); }
  /// Sends a Sync if it has a reason to. @pre `can_sync()`
  void sync(std::size_t want);
  [[nodiscard]] instant next_wake() const;

  [[nodiscard]] const std::string& run() const { return run_; }
  [[nodiscard]] const sync_link& link() const { return link_; }
  [[nodiscard]] const run_backends& backends() const { return *calls_.backends(); }
  [[nodiscard]] bool wants_tasks() const;
  /// Tasks that take a slot: all but those that wait for a group.
  [[nodiscard]] std::size_t active() const { return active_; }
  /// Of those, how many wait for a permit.
  [[nodiscard]] std::size_t awaiting_permits() const { return std::min(calls_.awaiting_permits(), active_); }
  /// Whether it leaves because the supervisor has told it to.
  [[nodiscard]] bool was_dismissed() const { return dismissed_; }
  [[nodiscard]] bool is_over() const { return state_ == state::over; }
  [[nodiscard]] bool has_call(std::uint64_t number) const { return calls_.has(number); }
  /// When it last asked for tasks.
  [[nodiscard]] instant served_at() const { return served_at_; }

private:
  /// It only moves forward.
  enum class state {
    working,
    leaving,  ///< It takes no tasks and begins no calls, and says goodbye once it holds none.
    over,     ///< It sends nothing more, and the worker removes it.
  };
  /// Whether the supervisor may have something that the last Orders did not bring.
  enum class prospect {
    none,
    offered,  ///< Tasks: worth a Sync when there are free slots.
    nudged,   ///< Something for this session: worth a Sync in any case.
  };
  /// What every Sync tells of the session, for those who watch the run or wait for its end.
  struct status {
    std::string note;
    provider_wait wait;
    bool delays_end = false;
  };
  enum class phase {
    stepping,        ///< Its branch works out the next step.
    calling,         ///< `caller` has its call.
    awaiting_ack,    ///< Its last answer is reported, and not yet in the journal.
    awaiting_group,  ///< It has opened a group, and takes no slot until that closes.
  };
  struct job {
    call_origin origin;
    phase at = phase::stepping;
    std::shared_ptr<pb::Answer> answer;       ///< Given to the branch, and not reported yet.
    std::shared_ptr<call_request> next_call;  ///< Made once that answer is acknowledged.
    spare_list spares;
    std::string item;  ///< Kept if the task may be parked.
    bool batches = false;
    bool goes_live = false;                    ///< Its next call does.
    std::optional<std::uint64_t> unmet_claim;  ///< Its last reply was unusable, though a repair may follow.
  };

  void wake_parents(pb::Orders& orders);
  void start_tasks(pb::Orders& orders);
  void on_acknowledged(const pb::Report& report);
  void begin_call(job& from, std::shared_ptr<call_request> request);
  void on_completed(completed_call call);
  void give_up_claim(job& from);
  void report(job& from, pb::Report made);
  /// `given_back` says why, unless it is only released.
  void release(std::uint64_t number, pb::Report given_back = {});
  void revoke(task_key task);
  void remove(std::uint64_t number);
  void list_holdings(pb::Joining& joining) const;
  [[nodiscard]] bool takes_chores() const;
  [[nodiscard]] bool stays_as_clerk() const {
    return clerk_.is_busy() || (clerk_.is_appointed() && takes_chores());
  }
  [[nodiscard]] bool expects_work() const;
  [[nodiscard]] bool is_ready_for_goodbye() const;
  [[nodiscard]] bool owes_status(const status& current) const;
  [[nodiscard]] job* find(task_key task);

  worker_context& context_;
  std::string run_;
  std::uint64_t uid_;
  sync_link link_;
  caller calls_;
  cache_writer cache_{context_};
  clerk clerk_{context_, link_, {uid_, run_, calls_.backends()}};
  std::unordered_map<std::uint64_t, job> jobs_;
  std::unordered_map<task_key, std::uint64_t> numbers_;  ///< Of the jobs.
  std::unordered_map<task_key, int> branch_failures_;
  std::size_t active_ = 0;
  state state_ = state::working;
  bool dismissed_ = false;
  bool is_draining_ = false;
  prospect prospect_ = prospect::offered;
  status sent_status_;
  instant busy_at_;
  instant served_at_{0};
};

}  // namespace mkfan::working
