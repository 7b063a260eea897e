#include <algorithm>

#include "actors/worker/caller.hpp"
#include "workers/providers/providers.hpp"

// The part of `caller` that deals with a server that cuts prompts.
namespace mkfan::working {

cut_inquiry& caller::inquiry_of(const model_request& asked) {
  return inquiries_[model_for(provider(), asked.call)];
}

call_result caller::vetted(const model_request& asked, call_result result) {
  if (guarded_) {
    result = inquiry_of(asked).vet(asked, std::move(result));
    report_cuts();
  }
  return result;
}

/// The journal keeps them for other workers and later sessions.
void caller::report_cuts() {
  for (auto& [model, each] : inquiries_) {
    for (; each.cuts_reported < each.watch.cuts().size(); ++each.cuts_reported) {
      const auto& [left, missed] = each.watch.cuts()[each.cuts_reported];
      auto& reported = *link_.next().mutable_session()->mutable_remnants();
      if (missed == 0 && std::any_of(reported.begin(), reported.end(),
                                     [&, tokens = left.tokens, &name = model](const pb::Remnant& known) {
                                       return known.model() == name && known.tokens() == tokens;
                                     })) {
        continue;
      }
      pb::Remnant& found = *reported.Add();
      found.set_model(model);
      found.set_tokens(left.tokens);
      found.set_play(left.play);
      found.set_missed(missed);
    }
  }
}

/// Answers the probes that an earlier one has made needless, and sends one of the rest for each model.
void caller::settle_doubts(verdicts& settled) {
  for (auto& [model, each] : inquiries_) {
    for (; !each.waiting.empty() && each.in_flight.expired(); each.waiting.pop_front()) {
      const auto found = calls_.find(each.waiting.front());
      if (found == calls_.end()) {
        continue;
      }
      entry& probe = found->second;
      if (std::optional<call_result> known = each.foregone(*probe.call.asked())) {
        settled.emplace_back(each.waiting.front(), answer(probe, *std::move(known)));
      } else {
        each.in_flight = probe.turn = std::make_shared<bool>();
        proceed(probe);
      }
    }
  }
}

}  // namespace mkfan::working
