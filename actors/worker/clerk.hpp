#pragma once

#include <optional>

#include "actors/worker/sync_link.hpp"

namespace mkfan::working {

/// The worker's side of `chore_board`: has the chores of a run's batches done, one at a time.
class clerk {
public:
  clerk(worker_context& context, sync_link& link, do_chore blank)
      : context_{context}, link_{link}, blank_{std::move(blank)} {}

  void on_orders(pb::Orders& orders);
  void on_done(pb::ChoreResult result);

  /// Whether the supervisor wants the session to stay.
  [[nodiscard]] bool is_appointed() const { return is_appointed_; }
  [[nodiscard]] bool is_busy() const { return doing_ != 0; }

private:
  void start_next();

  worker_context& context_;
  sync_link& link_;
  do_chore blank_;  ///< What all chores have in common.
  bool is_appointed_ = false;
  std::uint64_t doing_ = 0;
  std::optional<pb::Chore> next_;  ///< From a new owner, who does not know of the one in hand.
};

}  // namespace mkfan::working
