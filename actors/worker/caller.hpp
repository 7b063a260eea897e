#pragma once

#include <unordered_map>

#include "actors/worker/cut_inquiry.hpp"
#include "actors/worker/pending_call.hpp"
#include "actors/worker/sync_link.hpp"
#include "wire/journal/excess.hpp"

namespace mkfan::working {

/// Takes a session's calls from request to answer: past the cache, the supervisor's permit, the provider's
/// queue and the retry policy. Every attempt goes on the session's bill.
class caller {
public:
  struct order {
    std::uint64_t job = 0;
    std::shared_ptr<const group_brief> group;
    task_key task;
    std::uint64_t ordinal = 0;
    bool fresh = false;
  };
  /// What an event came to. With neither of the first two fields, the call goes on.
  struct verdict {
    std::shared_ptr<pb::Answer> answer;
    bool dropped = false;  ///< It was given up, with nothing to show.
    std::optional<cache_put> for_cache;
  };
  using verdicts = std::vector<std::pair<std::uint64_t, verdict>>;  ///< By job.

  [[nodiscard]] static std::string branch_of(const order& from);

  caller(worker_context& context, sync_link& link, std::uint64_t uid, run_backends terms);

  void configure(const pb::Orders& orders);
  void begin(order from, std::shared_ptr<call_request> request);
  /// Gives the call up. False if it is in flight: then it ends, and is not tried again.
  [[nodiscard]] bool cancel(std::uint64_t job);

  [[nodiscard]] verdict on_cache_get(std::uint64_t job, const std::optional<std::string>& stored);
  void granted(std::uint64_t permit);
  [[nodiscard]] std::optional<governor::ticket> start(std::uint64_t job);
  [[nodiscard]] verdict on_result(std::uint64_t job, call_result result);
  /// Does what time and the last events have made due.
  [[nodiscard]] verdicts tick();
  /// Sends no more probes.
  void stand_down();
  /// Lists the permits in hand, and asks again for the others.
  void rejoin(pb::Joining& joining);

  [[nodiscard]] bool has(std::uint64_t job) const { return calls_.contains(job); }
  [[nodiscard]] bool empty() const { return calls_.empty(); }
  [[nodiscard]] bool has_failed() const { return failed_; }
  [[nodiscard]] std::size_t asking() const { return asked_.size(); }
  [[nodiscard]] const provider_config& provider() const { return terms_->provider; }
  [[nodiscard]] instant next_wake() const;
  /// Why its calls wait, if they do.
  [[nodiscard]] std::string note() const;
  /// Tells the supervisor that no call can succeed.
  void fail(const std::string& error);

private:
  enum class stage { reading_cache, doubting, asking, queued, flying, backing_off, held };
  struct entry {
    order from;
    pending_call call;
    stage at = stage::queued;
    bool cancelled = false;
    std::unique_ptr<call_result> failure;  ///< While it is held, if it has been tried.
    bool is_trial = false;       ///< It goes though the provider is down, to show whether it still is.
    std::shared_ptr<void> turn;  ///< Of a probe.
  };

  [[nodiscard]] verdict follow(entry& flown, call_result result, retry_decision decision);
  [[nodiscard]] verdict answer(entry& done, call_result result);

  // While the provider is in trouble.
  void hold(entry& waiting);
  void tend_held(verdicts& settled);
  [[nodiscard]] bool may_probe() const {
    return probes_ && guarded_ && !failed_ && troubled_ && !calls_.empty();
  }
  void send_probe();

  // Cut prompts.
  [[nodiscard]] cut_inquiry& inquiry_of(const model_request& asked);
  [[nodiscard]] call_result vetted(const model_request& asked, call_result result);
  void report_cuts();
  void settle_doubts(verdicts& settled);

  void proceed(entry& waiting);
  void request_permit(entry& waiting);
  void enqueue(entry& ready);
  [[nodiscard]] bool is_capped() const { return limits_.has_max_tokens() || limits_.has_max_nano_usd(); }
  void settle(pending_call& call);
  [[nodiscard]] verdict conclude(std::uint64_t job, std::shared_ptr<pb::Answer> answer);
  [[nodiscard]] const std::string& line_of(const pending_call& call) const;

  worker_context& context_;
  sync_link& link_;
  std::uint64_t uid_;
  std::shared_ptr<const run_backends> terms_;
  pb::Limits limits_;
  excess_list excesses_;
  retry_policy policy_;
  bool guarded_ = true;
  bool failed_ = false;
  std::set<std::string> adjustments_;  ///< That the log has been told of.
  std::unordered_map<std::uint64_t, entry> calls_;
  std::map<std::uint64_t, std::pair<std::uint64_t, pb::Permit>> asked_;  ///< The job, by permit.
  std::multimap<instant, std::uint64_t> retries_;
  std::deque<std::uint64_t> held_;
  std::uint64_t probe_ = 0;                               ///< The job of the last probe for an outage.
  std::optional<std::pair<order, model_call>> troubled_;  ///< The call that a probe is to resemble.
  bool probes_ = true;
  std::map<std::string, cut_inquiry> inquiries_;  ///< By model.
};

}  // namespace mkfan::working
