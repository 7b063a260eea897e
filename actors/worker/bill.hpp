#pragma once

#include "actors/worker/sync_link.hpp"
#include "wire/journal/excess.hpp"

namespace mkfan::working {

/// What a session's live attempts have cost, and may cost, each at the provider that it goes to. The totals
/// go to the supervisor with every Sync.
class bill {
public:
  bill(const worker_context& context, sync_link& link) : context_{context}, link_{link} {}

  /// By how much each model has billed the run beyond a worst case.
  void set_excesses(const excess_list& excesses) { excesses_ = excesses; }

  /// Without the model's excess, which the supervisor adds to a permit.
  [[nodiscard]] static cost worst_cost(const provider_config& provider, const model_call& call);
  /// For pacing, by the replies that the session has had.
  [[nodiscard]] std::int64_t likely_tokens(const model_call& call) const;

  /// Adds an attempt to the totals, and sets its charge. One of unknown delivery counts at its worst, with
  /// the model's excess.
  void book(const provider_config& provider, const model_call& call, call_result& result);
  /// The same for a probe, whose reply is no work done, and tells nothing of what real calls cost.
  void book_probe(const provider_config& provider, const model_call& call, call_result& result);
  /// Adds what a reply from the cache has saved.
  void book_hit(const provider_config& provider, const model_call& call, call_result& reply);

private:
  void book_if_unconfirmed(const provider_config& provider, const model_call& call,
                           const call_result& result);
  [[nodiscard]] pb::Session& totals() const { return *link_.next().mutable_session(); }

  const worker_context& context_;
  sync_link& link_;
  excess_list excesses_;
};

}  // namespace mkfan::working
