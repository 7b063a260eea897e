#pragma once

#include "actors/worker/worker_context.hpp"
#include "runtime/schedule/retry.hpp"

namespace mkfan::working {

/// One call of a task, from its request to its answer, over however many attempts.
class pending_call {
public:
  /// Gives the prompt its nonce, or the tool its idempotency key, which it derives from `identity`.
  pending_call(std::shared_ptr<call_request> request, worker_context& context,
               const std::function<std::string()>& identity);

  [[nodiscard]] std::shared_ptr<const call_request> request() const { return request_; }
  /// Both are null for a tool or a hook.
  [[nodiscard]] const model_request* asked() const { return std::get_if<model_request>(&request_->what); }
  [[nodiscard]] const model_call* model() const;
  /// The tool's name if running it twice could do harm, and otherwise null.
  [[nodiscard]] const std::string* unrepeatable_tool(const run_backends& terms) const;

  void note_attempt(const call_result& result, duration took);
  [[nodiscard]] std::shared_ptr<pb::Answer> answer(call_result result);
  [[nodiscard]] std::shared_ptr<pb::Answer> cached_answer(call_result reply);

  call_record retries;
  std::optional<pb::Permit> permit;  ///< Granted, and not settled.
  std::int64_t expected_tokens = 0;
  instant started{0};  ///< Of the latest attempt.
  duration deadline{0};

private:
  std::shared_ptr<call_request> request_;
  std::shared_ptr<pb::Answer> answer_ = std::make_shared<pb::Answer>();
};

}  // namespace mkfan::working
