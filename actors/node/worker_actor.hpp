#pragma once

#include "actors/node/arrival.hpp"
#include "actors/node/branch_actor.hpp"
#include "actors/node/flush_timer.hpp"
#include "actors/worker/worker.hpp"
#include "base/os/inbox.hpp"

namespace mkfan {

struct calls_completed {};
struct cache_read {
  working::job_id job;
  std::optional<std::string> stored;
};
struct cache_written {
  working::job_id job;
};
struct chore_ended {
  std::uint64_t uid = 0;
  pb::ChoreResult result;
};

struct open_runs_listed {
  std::set<std::string> ids;
};
struct provider_sharers {
  std::map<std::string, std::size_t> others;
};
struct drain_worker {};
struct describe_worker {};

/// How the worker stands. It tells its node when asked, and whenever it joins or leaves a run.
struct worker_described {
  pb::Presence presence;
  bool is_idle = false;
};

/// The shell around a node's `working::worker`. It starts the calls, and spawns and monitors the branches:
/// the task of one that fails goes back to its supervisor. The busiest messages come first, as CAF tries each
/// in turn.
using worker_actor = caf::typed_actor<
    // From a branch: its next call, the group that it opens, or its outcome.
    caf::reacts_to<branch_stepped>,
    // From itself.
    caf::reacts_to<flush_due>,
    // From a backend's thread: the completion queue has results.
    caf::reacts_to<calls_completed>,
    // From the transport: Offers, Orders and Nudges.
    caf::reacts_to<arrival>,
    // From an I/O thread: what the reply cache has for a call.
    caf::reacts_to<cache_read>,
    // From an I/O thread: a write to the reply cache has ended, well or not.
    caf::reacts_to<cache_written>,
    // From an I/O thread: how a chore for a batch has gone.
    caf::reacts_to<chore_ended>,
    // From the node: the runs that the registry has as open.
    caf::reacts_to<open_runs_listed>,
    // From the node: how many other nodes are calling each provider.
    caf::reacts_to<provider_sharers>,
    // From the node: take no more tasks, give back the others, and send `worker_described`.
    caf::reacts_to<drain_worker>,
    // From the node: send `worker_described`.
    caf::reacts_to<describe_worker>>;

class worker_state {
public:
  using actor = worker_actor;
  using parent = caf::typed_actor<caf::reacts_to<worker_described>>;

  worker_state(actor::pointer self, node_context& context, working::worker_settings settings,
               std::shared_ptr<backend_factory> backends, parent node);
  /// Ends the branches.
  ~worker_state();

  [[nodiscard]] actor::behavior_type make_behavior();

private:
  using completion = std::pair<working::job_id, call_result>;
  struct running_branch {
    working::job_id job;
    branch_actor handle;
  };

  void handle(branch_stepped& message);
  void handle(flush_due message);
  void handle(calls_completed message);
  void handle(const arrival& message);
  void handle(const cache_read& message);
  void handle(cache_written message);
  void handle(chore_ended& message);
  void handle(const open_runs_listed& message);
  void handle(provider_sharers& message);
  void handle(drain_worker message);
  void handle(describe_worker message);
  void handle(const caf::down_msg& message);

  void flush();
  void perform(working::publish& effect);
  void perform(working::start_branch& effect);
  void perform(working::resume_branch& effect);
  void perform(working::stop_branch& effect);
  void perform(working::attempt& effect);
  void perform(working::cache_get& effect);
  void perform(working::cache_put& effect);
  void perform(working::do_chore& effect);
  void perform(working::notice& effect);
  [[nodiscard]] branch_actor take_spare_branch();

  actor::pointer self_;
  node_context& context_;
  parent node_;
  flush_timer flushes_;
  std::vector<transport::subscription> subscriptions_;
  working::worker worker_;
  /// A backend may outlive the node, so it is this that its handlers hold, and not the actor's handle.
  std::shared_ptr<inbox<completion>> completion_queue_;
  std::unordered_map<std::uint64_t, running_branch> branches_;  ///< By the job's number.
  std::vector<branch_actor> spare_branches_;                    ///< Never more than have run at one time.
  std::optional<std::size_t> sessions_described_;
};

}  // namespace mkfan

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::cache_read)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::cache_written)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::calls_completed)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::chore_ended)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::describe_worker)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::drain_worker)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::open_runs_listed)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::provider_sharers)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::worker_described)
