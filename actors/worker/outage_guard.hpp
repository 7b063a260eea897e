#pragma once

#include <deque>
#include <tl/expected.hpp>

#include "actors/worker/pending_call.hpp"

namespace mkfan::working {

/// Holds a session's calls while one route's provider is in trouble, and makes the probes that show whether
/// it still is. The retry policy weighs the evidence.
class outage_guard {
public:
  outage_guard(worker_context& context, retry_policy& policy) : context_{context}, policy_{policy} {}

  /// Whether the call must wait for the provider to come back.
  [[nodiscard]] bool blocks(const pending_call& call) const;
  /// Whether a call could go now, if only on trial.
  [[nodiscard]] bool is_open() const { return !policy_.is_down() || awaits_trial_; }
  /// Whether the next call goes on trial. It does when one is due, and every call has gone to a fallback.
  [[nodiscard]] bool take_trial() { return std::exchange(awaits_trial_, false) && policy_.is_down(); }
  /// `failure` is the result of its last attempt, which becomes its answer if the provider proves to work.
  void hold(const pending_call& call, std::optional<call_result> failure = {});
  /// The calls that the evidence since the last look lets go. An error is the cause for which the run halts.
  [[nodiscard]] tl::expected<std::vector<released_call>, std::string> release(call_table& calls);
  /// Lets go of each held call that `take` accepts.
  void take_held(call_table& calls, const std::function<bool(pending_call&)>& take);

  /// The next probe goes to the same model as this call. @pre It is a model call.
  void note_failure(const pending_call& call);
  /// When a probe is due, or `never`.
  [[nodiscard]] instant next_probe() const;
  /// A tiny call with a job of its own. @pre A probe is due.
  [[nodiscard]] pending_call make_probe(const route& way);
  /// The job of the latest probe; 0 before the first.
  [[nodiscard]] std::uint64_t probe_job() const { return probe_job_; }
  void stop_probing() { is_probing_ = false; }

  /// Why calls wait for the provider; empty if they do not.
  [[nodiscard]] std::string note(const std::string& provider) const;

private:
  struct held_call {
    std::uint64_t job = 0;
    std::optional<call_result> failure;
  };
  struct failed_call {
    call_origin origin;
    model_call outline;  ///< Only what chooses the model.
  };

  worker_context& context_;
  retry_policy& policy_;
  std::deque<held_call> held_;
  std::optional<failed_call> last_failed_;
  std::uint64_t probe_job_ = 0;
  bool is_probing_ = true;
  bool awaits_trial_ = false;
};

}  // namespace mkfan::working
