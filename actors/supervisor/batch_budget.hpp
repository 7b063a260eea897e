#pragma once

#include "actors/supervisor/recorder.hpp"

namespace mkfan::supervising {

/// What the run's caps leave for the next batch of one model.
class batch_budget {
public:
  batch_budget(const run_state& run, const std::string& model);

  [[nodiscard]] bool is_capped() const { return cap_.tokens || cap_.nano_usd; }
  /// Until the model has billed a call, its worst case is a guess, and no batch may rest on that.
  [[nodiscard]] bool is_blind() const { return is_capped() && !excess_; }
  /// With the model's excess for each call.
  [[nodiscard]] pb::Quote reservation(pb::Quote calls) const;
  [[nodiscard]] bool covers(const pb::Quote& calls) const;
  /// Whether under a tenth is left of a cap that does not cover the calls.
  [[nodiscard]] bool is_too_low_for(const pb::Quote& calls) const;
  /// What would help, if the calls would bring the run to more than `most_rounds`.
  [[nodiscard]] std::optional<advice> objection_to_rounds(const pb::Quote& calls, int rounds_used) const;

private:
  const run_state& run_;
  cost_cap cap_;
  cost committed_;
  std::optional<cost> excess_;
};

}  // namespace mkfan::supervising
