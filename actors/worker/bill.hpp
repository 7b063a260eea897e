#pragma once

#include "actors/worker/sync_link.hpp"
#include "wire/journal/excess.hpp"

namespace mkfan::working {

/// What a session's attempts have cost, and may cost. The totals go to the supervisor with every Sync.
class bill {
public:
  bill(sync_link& link, const provider_config& provider) : link_{link}, provider_{provider} {}

  /// By how much each model has billed the run beyond a worst case.
  void set_excesses(const excess_list& excesses) { excesses_ = excesses; }

  /// Without the model's excess, which the supervisor adds to a permit.
  [[nodiscard]] cost worst_cost(const model_call& call) const;
  /// For pacing, by the replies that the session has had.
  [[nodiscard]] std::int64_t likely_tokens(const model_call& call) const;

  /// Adds an attempt to the totals. One of unknown delivery counts at its worst, with the model's excess.
  void book(const model_call& call, const call_result& result);
  /// The same for a probe, whose reply is no work done, and tells nothing of what real calls cost.
  void book_probe(const model_call& call, const call_result& result);

private:
  [[nodiscard]] pb::Session& totals() const { return *link_.next().mutable_session(); }

  sync_link& link_;
  const provider_config& provider_;
  excess_list excesses_;
};

}  // namespace mkfan::working
