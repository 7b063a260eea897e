#pragma once

#include "actors/worker/worker_context.hpp"
#include "wire/journal/task_key.hpp"

namespace mkfan::working {

/// A worker's side of the exchange with one run's supervisor. One Sync is outstanding at a time and is
/// repeated until its Orders come; what happens meanwhile gathers in the next.
class sync_link {
public:
  sync_link(worker_context& context, std::uint64_t uid, std::uint64_t epoch);

  /// The Sync that goes next. Its `session` keeps the running totals.
  [[nodiscard]] pb::Sync& next() { return *next_.mutable_sync(); }
  [[nodiscard]] const pb::Sync& next() const { return next_.sync(); }
  [[nodiscard]] std::uint64_t session() const { return next().session().id(); }
  [[nodiscard]] std::uint64_t epoch() const { return epoch_; }

  /// Whether no Sync is outstanding.
  [[nodiscard]] bool is_idle() const { return state_ != state::awaiting_orders && !is_overdue(); }
  [[nodiscard]] bool must_join() const { return state_ == state::unjoined || state_ == state::must_rejoin; }
  [[nodiscard]] bool has_joined() const { return state_ != state::unjoined; }
  [[nodiscard]] bool has_news() const;
  /// The slots promised to the outstanding Sync. They are taken back once it is overdue.
  [[nodiscard]] std::size_t wanted() const { return is_overdue() ? 0 : sent_.sync().want(); }
  [[nodiscard]] bool is_overdue() const { return state_ == state::overdue; }
  /// Whether all the reports that have gathered can go at once.
  [[nodiscard]] bool fits_one_sync() const { return reports_that_fit() == next().reports_size(); }
  [[nodiscard]] instant next_wake() const;
  /// When the latest Sync was first sent.
  [[nodiscard]] instant asked_at() const { return asked_at_; }

  /// @pre `is_idle()`
  void send(std::size_t want);
  void resend_if_due();
  /// Whether these answer the outstanding Sync.
  [[nodiscard]] bool expects(const pb::Orders& orders) const;
  /// The outstanding Sync, which the journal now has.
  [[nodiscard]] const pb::Sync& acknowledge();
  /// Puts the outstanding reports back, to be sent in a Joining to the owner of that epoch.
  void start_over(std::uint64_t epoch);
  void drop_reports_of(task_key task);
  [[nodiscard]] std::uint64_t new_permit_id() { return ++last_permit_; }
  /// Keeps the account for the worker's next session on the run, if the supervisor has acknowledged its
  /// goodbye.
  void save_account() const;

private:
  enum class state {
    unjoined,         ///< Nothing has been sent. The first Sync is a Joining.
    awaiting_orders,  ///< A Sync is outstanding,
    overdue,          ///< and has been sent again.
    acknowledged,     ///< The supervisor has read every Sync.
    must_rejoin,      ///< It has not, or there is a new one. The next Sync is a Joining.
  };

  [[nodiscard]] int reports_that_fit() const;
  void transmit();

  worker_context& context_;
  std::uint64_t uid_;
  std::uint64_t epoch_;
  std::uint64_t seq_ = 0;
  std::uint64_t last_permit_ = 0;
  state state_ = state::unjoined;
  pb::Envelope next_;
  pb::Envelope sent_;
  std::string outstanding_;  ///< The bytes of `sent_`, until it is acknowledged.
  instant asked_at_{0};
  instant sent_at_{0};
};

}  // namespace mkfan::working
