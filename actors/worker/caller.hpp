#pragma once

#include <unordered_map>

#include "actors/state/excess.hpp"
#include "actors/worker/cut_inquiry.hpp"
#include "actors/worker/pending_call.hpp"
#include "actors/worker/sync_link.hpp"

namespace mkfan::working {

/// Takes a shift's calls from request to answer: past the cache, the supervisor's permit, the provider's
/// queue and the retry policy. It keeps the shift's bill, which counts every attempt.
class caller {
public:
  struct order {
    std::uint64_t job = 0;
    std::shared_ptr<const group_brief> group;
    task_key task;
    std::uint64_t ordinal = 0;
    bool fresh = false;
  };
  /// What an event came to. With neither field, the call goes on.
  struct verdict {
    std::shared_ptr<pb::Answer> answer;
    bool dropped = false;  ///< It was given up, with nothing to show.
  };

  [[nodiscard]] static std::string branch_of(const order& from);

  caller(workshop& shop, sync_link& link, std::uint64_t uid, service_terms terms);

  void configure(const pb::Orders& orders);
  void begin(order from, std::shared_ptr<call_request> request);
  /// Gives the call up. False if it is in flight or has its reply: then it ends, and is not tried again.
  [[nodiscard]] bool cancel(std::uint64_t job);

  [[nodiscard]] verdict recalled(std::uint64_t job, const std::optional<std::string>& stored);
  void granted(std::uint64_t permit);
  [[nodiscard]] std::optional<std::int64_t> start(std::uint64_t job);
  [[nodiscard]] verdict landed(std::uint64_t job, call_result result);
  [[nodiscard]] verdict remembered(std::uint64_t job);
  void retry_due();
  /// Answers the probes that an earlier one has made needless, and sends one of the rest for each model.
  [[nodiscard]] std::vector<std::pair<std::uint64_t, verdict>> settle_doubts();
  /// Lists the permits in hand, and asks again for the others.
  void rejoin(pb::Joining& joining);

  [[nodiscard]] bool has(std::uint64_t job) const { return calls_.contains(job); }
  [[nodiscard]] bool empty() const { return calls_.empty(); }
  [[nodiscard]] bool has_failed() const { return failed_; }
  [[nodiscard]] std::size_t asking() const { return asked_.size(); }
  [[nodiscard]] const provider_config& provider() const { return terms_->provider; }
  [[nodiscard]] instant next_wake() const { return retries_.empty() ? never : retries_.begin()->first; }
  /// Tells the supervisor that no call can succeed.
  void fail(const std::string& error);

private:
  enum class stage { recalling, doubting, asking, queued, flying, backing_off, remembering };
  struct entry {
    order from;
    pending_call call;
    stage at = stage::queued;
    bool cancelled = false;
    std::shared_ptr<pb::Answer> answer;  ///< While remembering.
    std::shared_ptr<void> turn;          ///< Of a probe.
  };

  [[nodiscard]] cut_inquiry& inquiry_of(const model_request& asked);
  void report_cuts();
  [[nodiscard]] call_result vetted(const model_request& asked, call_result result);
  [[nodiscard]] verdict answer(entry& done, call_result result);
  void seek_leave(entry& waiting);
  void enqueue(entry& ready);
  void bill(entry& flown, const call_result& result);
  [[nodiscard]] token_usage worst_case(const model_call& call) const;
  [[nodiscard]] bool is_capped() const { return limits_.has_max_tokens() || limits_.has_max_nano_usd(); }
  void settle(pending_call& call);
  [[nodiscard]] verdict conclude(std::uint64_t job, std::shared_ptr<pb::Answer> answer);
  [[nodiscard]] const std::string& line_of(const pending_call& call) const;

  workshop& shop_;
  sync_link& link_;
  std::uint64_t uid_;
  std::shared_ptr<const service_terms> terms_;
  pb::Limits limits_;
  excess_list excesses_;
  retry_policy policy_;
  bool guarded_ = true;
  bool failed_ = false;
  std::set<std::string> adjustments_;  ///< That the log has been told of.
  std::unordered_map<std::uint64_t, entry> calls_;
  std::map<std::uint64_t, std::pair<std::uint64_t, pb::Permit>> asked_;  ///< The job, by permit.
  std::multimap<instant, std::uint64_t> retries_;
  std::map<std::string, cut_inquiry> inquiries_;  ///< By model.
  std::uint64_t last_permit_ = 0;
};

}  // namespace mkfan::working
