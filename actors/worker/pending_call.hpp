#pragma once

#include <unordered_map>

#include "actors/worker/worker_context.hpp"
#include "runtime/schedule/retry.hpp"
#include "wire/journal/task_key.hpp"

namespace mkfan::working {

/// The task that a call is made for, and the call's place in it.
struct call_origin {
  job_id job;
  std::shared_ptr<const group_brief> group;
  task_key task;
  std::uint64_t ordinal = 0;  ///< How many answers of the task the journal has.
  bool fresh = false;         ///< The task takes no reply from the cache.
  /// These three are as in its Assignment, for this call.
  bool packs = false;
  bool batches = false;
  bool has_followed = false;

  [[nodiscard]] std::string task_name() const { return indexed_name(group->path, task.index); }
};

/// One call of a task, from its request to its answer, over however many attempts.
class pending_call {
public:
  enum class stage {
    waiting,    ///< For the cache, a permit, a slot, a retry or the provider.
    in_flight,  ///< An attempt has started, and has no result yet.
    cancelled,  ///< In flight, and not to be tried again.
  };

  enum class claim { none, asked, granted };

  /// Gives the prompt its nonces, or the tool its idempotency key.
  pending_call(call_origin made_for, std::shared_ptr<call_request> request, worker_context& context,
               const route& first, bool caches_prefix = false);

  [[nodiscard]] std::uint64_t job() const { return origin.job.number; }
  [[nodiscard]] std::shared_ptr<const call_request> request() const { return request_; }
  /// Both are null for a tool or a hook.
  [[nodiscard]] const model_request* asked() const { return std::get_if<model_request>(&request_->what); }
  [[nodiscard]] const model_call* model() const;
  [[nodiscard]] const provider_config& provider() const { return way->provider; }
  /// The tool's name if running it twice could do harm, and otherwise null.
  [[nodiscard]] const std::string* unrepeatable_tool(const run_backends& backends) const;

  /// What the journal will have of it, but for the reply.
  [[nodiscard]] pb::Call& record() const { return *answer_->mutable_call(); }

  void note_attempt(const call_result& result, duration took);
  [[nodiscard]] std::shared_ptr<pb::Answer> answer(call_result result);
  [[nodiscard]] std::shared_ptr<pb::Answer> cached_answer(call_result reply);

  call_origin origin;
  const route* way;  ///< Of its latest attempt, or its next. A tool has the run's own, for its limits.
  stage at = stage::waiting;
  claim claimed = claim::none;
  call_record retries;
  std::optional<pb::Permit> permit;  ///< Granted, and not settled.
  std::int64_t expected_tokens = 0;
  instant started{0};                ///< Of the latest attempt.
  bool is_trial = false;             ///< It goes though the provider is down, to show whether it still is.
  std::shared_ptr<void> probe_turn;  ///< While it lives, no other probe for a cut goes to its model.

private:
  std::shared_ptr<call_request> request_;
  std::shared_ptr<pb::Answer> answer_ = std::make_shared<pb::Answer>();
};

/// What a model's reply from this provider adds to the run's warnings.
[[nodiscard]] std::vector<std::string> notes_of_reply(const provider_config& provider);

/// A session's calls by job, of which each has one at most. A queue may still name a job whose call is gone.
using call_table = std::unordered_map<std::uint64_t, pending_call>;

/// Null if the job has no call.
[[nodiscard]] pending_call* find_call(call_table& calls, std::uint64_t job);

/// A call that a guard holds back no longer.
struct released_call {
  pending_call* call = nullptr;
  std::optional<call_result> result;  ///< With one, the call ends. With none, it is sent.
};

}  // namespace mkfan::working
