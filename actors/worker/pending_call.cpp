#include "actors/worker/pending_call.hpp"

#include <fmt/format.h>

#include "actors/worker/fencing.hpp"
#include "base/hash.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan::working {
namespace {

/// A call that is throttled for hours keeps only its first attempts, and its last.
constexpr int most_attempts_kept = 32;

/// A tool sees the same key from every worker and every release, so what goes into it is fixed.
std::string idempotency_key(const call_origin& origin, const tool_call& call) {
  return content_hash(fmt::format("{} {} {} ", origin.job.run, origin.task_name(), origin.ordinal) +
                      encode_value(call.input));
}

}  // namespace

pending_call::pending_call(call_origin made_for, std::shared_ptr<call_request> request,
                           worker_context& context, const route& first, bool caches_prefix)
    : origin{std::move(made_for)}, way{&first}, request_{std::move(request)} {
  pb::Call& record = *answer_->mutable_call();
  encode_request_id(request_->id, *record.mutable_request());
  record.set_worker(context.settings.name);
  record.set_started_ms(to_ms(context.now));
  record.mutable_cuts()->Assign(request_->cuts.begin(), request_->cuts.end());
  if (auto* asked = std::get_if<model_request>(&request_->what)) {
    choose_nonce(*asked, context.settings.random, record);
    if (caches_prefix) {
      share_prefix(*asked, origin.job.run, record);
    }
    apply_fences(*asked, record);
  } else if (auto* tool = std::get_if<tool_request>(&request_->what)) {
    tool->call.idempotency_key = idempotency_key(origin, tool->call);
  }
}

const model_call* pending_call::model() const {
  return asked() != nullptr ? &asked()->call : nullptr;
}

const std::string* pending_call::unrepeatable_tool(const run_backends& backends) const {
  const auto* tool = std::get_if<tool_request>(&request_->what);
  return tool != nullptr && tool->effectful && !backends.idempotent_tools.contains(tool->call.name)
             ? &tool->call.name
             : nullptr;
}

void pending_call::note_attempt(const call_result& result, duration took) {
  pb::Call& record = *answer_->mutable_call();
  if (record.attempt_ms_size() == most_attempts_kept) {
    record.mutable_attempt_status()->RemoveLast();
    record.mutable_attempt_ms()->RemoveLast();
  }
  record.add_attempt_status(static_cast<std::uint32_t>(result.http_status));
  record.add_attempt_ms(static_cast<std::uint32_t>(to_ms(took)));
}

std::shared_ptr<pb::Answer> pending_call::answer(call_result result) {
  if (result.status != call_status::ok && result.status != call_status::refused) {
    result.status = call_status::failed;
  }
  if (model() != nullptr && provider().role != provider_role::own) {
    answer_->mutable_call()->set_provider(provider().name);
  }
  if (model() != nullptr) {
    result.notes = notes_of_reply(provider());
  }
  encode_call(std::move(result), *answer_->mutable_call());
  return answer_;
}

std::shared_ptr<pb::Answer> pending_call::cached_answer(call_result reply) {
  answer_->mutable_call()->set_cached(true);
  return answer(std::move(reply));
}

std::vector<std::string> notes_of_reply(const provider_config& provider) {
  if (provider.role != provider_role::fallback) {
    return {};
  }
  return {fmt::format("a call went to the fallback '{}'", provider.name)};
}

pending_call* find_call(call_table& calls, std::uint64_t job) {
  const auto found = calls.find(job);
  return found != calls.end() ? &found->second : nullptr;
}

}  // namespace mkfan::working
