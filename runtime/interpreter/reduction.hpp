#pragma once

#include "runtime/interpreter/execution.hpp"
#include "runtime/interpreter/fold.hpp"

namespace mkfan {

/// An execution that shows the model all of a fan-out's results. It folds them when they are longer than the
/// rules allow, or than the model turns out to read. It folds the parts of a row that is split, too.
class reduction {
public:
  using progress = std::variant<call_request, group_request, outcome>;

  /// A failed outcome has the bare reason.
  [[nodiscard]] progress advance(const state_site& site, scope names, execution_notes notes,
                                 const fold_origin& origin, answer_queue& answers);
  /// The same with no fold, as the lenient rules run a branch.
  [[nodiscard]] progress advance_unfolded(const state_site& site, const scope& names,
                                          const execution_notes& notes, answer_queue& answers);

  [[nodiscard]] const std::optional<fold>& folded() const { return fold_; }
  [[nodiscard]] std::size_t items_read() const { return fold_ ? fold_->items_read() : 0; }

private:
  [[nodiscard]] std::optional<outcome> fold_long_results(const state_site& site, const scope& names);
  [[nodiscard]] bool make_room(const state_site& site, scope names);
  [[nodiscard]] outcome conclude(const state_site& site, outcome ended) const;

  execution execution_;
  std::optional<fold> fold_;
  std::optional<outcome> too_long_;  ///< The execution's failure, until room has been made.
  token_usage wasted_;               ///< On prompts that were too long.
};

}  // namespace mkfan
