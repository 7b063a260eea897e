#pragma once

#include "actors/worker/attempt_log.hpp"
#include "actors/worker/bill.hpp"
#include "actors/worker/cut_guard.hpp"
#include "actors/worker/permit_client.hpp"
#include "actors/worker/prefix_guard.hpp"
#include "actors/worker/reply_cache.hpp"
#include "actors/worker/router.hpp"

namespace mkfan::working {

/// A call that has ended.
struct completed_call {
  std::uint64_t job = 0;
  std::shared_ptr<pb::Answer> answer;  ///< Null if it was given up.
  std::optional<cache_put> for_cache;
  std::optional<std::uint64_t>
      unmet_claim;                   ///< Equal calls may be waiting for it, and it has no reply for them.
  std::optional<pb::Parking> parks;  ///< Why it was given up, if for a pack or a batch.
};

/// Takes a session's calls from request to answer. It only passes them among the parts that decide:
///
///     begin -> reply_cache -> a claim -> reply_cache -> parking_for
///           -> prefix_guard -> router -> outage_guard -> permit_client -> call_queue -> start
///     on_result -> bill -> retrier -> cut_guard -> answer
///
/// A call that is tried again goes back to `router`. A probe for a cut waits at `cut_guard` first.
class caller {
public:
  caller(worker_context& context, sync_link& link, run_backends backends);
  caller(const caller&) = delete;
  caller& operator=(const caller&) = delete;

  /// Takes the limits of the latest Orders. The first come before any call.
  void configure(const pb::Orders& orders);
  /// @pre The job has no other call.
  [[nodiscard]] std::optional<completed_call> begin(call_origin origin,
                                                    std::shared_ptr<call_request> request);
  /// Ends a call with a reply that was bought elsewhere. That of a pack or a batch is vetted and cached.
  [[nodiscard]] completed_call deliver(call_origin origin, std::shared_ptr<call_request> request,
                                       pb::Call spare);
  /// Gives the call up. False if it is in flight: then it completes, and is not tried again.
  [[nodiscard]] bool cancel(std::uint64_t job);

  [[nodiscard]] std::optional<completed_call> on_cache_get(std::uint64_t job,
                                                           const std::optional<std::string>& stored);
  void on_claimed(std::uint64_t job);
  void on_granted(std::uint64_t permit);
  /// Makes an attempt, now that the queue has a slot for it. Nothing if the call is gone, or must wait again.
  [[nodiscard]] std::optional<governor::ticket> start(std::uint64_t job);
  [[nodiscard]] std::optional<completed_call> on_result(std::uint64_t job, call_result result);
  /// Does what time and the last events have made due.
  [[nodiscard]] std::vector<completed_call> tick();

  void stop_probing();
  /// Lists the permits in hand, and asks again for the others and for claims.
  void rejoin(pb::Joining& joining);
  /// Tells the supervisor that no call can succeed.
  void fail(const std::string& error);

  [[nodiscard]] bool has(std::uint64_t job) const { return calls_.contains(job); }
  [[nodiscard]] bool empty() const { return calls_.empty(); }
  /// Whether a probe is in flight. No task waits for its bill, so the run's end must.
  [[nodiscard]] bool awaits_probe() const;
  [[nodiscard]] bool has_failed() const { return failed_; }
  [[nodiscard]] std::size_t awaiting_permits() const { return permits_.open_requests(); }
  [[nodiscard]] const std::shared_ptr<const run_backends>& backends() const { return backends_; }
  [[nodiscard]] instant next_wake() const;
  /// Why its calls wait, if they do.
  [[nodiscard]] std::string note() const;
  [[nodiscard]] provider_wait wait() const { return routes_.wait(calls_.size()); }

private:
  pending_call& add(pending_call call);
  /// False for a call that takes no reply from the cache.
  [[nodiscard]] bool look_up(const pending_call& call);
  void ask_for_claim(pending_call& call);
  [[nodiscard]] std::optional<completed_call> buy(pending_call& call);
  void send_or_hold(pending_call& call);
  void send(pending_call& call);
  void enqueue(const pending_call& call);

  [[nodiscard]] std::optional<completed_call> follow(retry_decision decision, pending_call& call,
                                                     call_result result);
  [[nodiscard]] call_result vetted(const pending_call& call, call_result result);
  [[nodiscard]] completed_call answer(pending_call& call, call_result result);
  [[nodiscard]] completed_call complete(std::uint64_t job, std::shared_ptr<pb::Answer> answer);

  void release_after_outage(watched_route& at, std::vector<completed_call>& completed);
  void tend_probe(watched_route& at);
  void move_stranded();
  void release_cut_probes(std::vector<completed_call>& completed);
  [[nodiscard]] instant next_probe(const watched_route& at) const;
  /// Whether it has any call but probes for an outage.
  [[nodiscard]] bool has_work() const;

  worker_context& context_;
  sync_link& link_;
  std::shared_ptr<const run_backends> backends_;
  call_table calls_;
  guard_set guards_;
  bool failed_ = false;
  bool caches_prefixes_ = false;

  reply_cache cache_;
  prefix_guard prefixes_;
  bill bill_{context_, link_};
  permit_client permits_{link_, *backends_};
  router routes_{context_, *backends_};
  cut_guard cuts_{link_};
  attempt_log log_{context_};
};

}  // namespace mkfan::working
