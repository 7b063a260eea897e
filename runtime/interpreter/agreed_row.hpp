#pragma once

#include <functional>

#include "runtime/interpreter/reduction.hpp"
#include "runtime/interpreter/trial_answer.hpp"

namespace mkfan {

/// One row's part in one pass of an agreement. It asks for nothing that an earlier pass has bought.
class agreed_row {
public:
  /// Advances the row's execution, as any branch would.
  using asker = std::function<request(execution_notes)>;

  /// `work` is what `ask` advances, and starts over for each vote.
  [[nodiscard]] request advance(const state_site& site, const agreement_stage& stage, std::size_t row,
                                reduction& work, const asker& ask);

private:
  [[nodiscard]] request ask_cheaply(const agreement_terms& terms, reduction& work, const asker& ask);

  value first_;  ///< The trial answer that further votes are compared with.
  key_set notes_;
  std::size_t votes_ = 0;
  std::size_t concurring_ = 0;
  token_usage usage_;
};

}  // namespace mkfan
