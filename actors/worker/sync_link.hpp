#pragma once

#include "actors/worker/worker_context.hpp"
#include "wire/journal/task_key.hpp"

namespace mkfan::working {

/// A worker's side of the talk with one run's supervisor. One Sync is outstanding at a time and is repeated
/// until its Orders come; what happens meanwhile gathers in the next.
class sync_link {
public:
  sync_link(worker_context& context, std::uint64_t uid, std::uint64_t epoch);

  /// The Sync that goes next. Its `session` keeps the running totals.
  [[nodiscard]] pb::Sync& next() { return *next_.mutable_sync(); }
  [[nodiscard]] const pb::Sync& next() const { return next_.sync(); }
  [[nodiscard]] std::uint64_t session() const { return next().session().id(); }
  [[nodiscard]] std::uint64_t epoch() const { return epoch_; }

  [[nodiscard]] bool is_idle() const { return outstanding_.empty(); }
  [[nodiscard]] bool must_join() const { return must_join_; }
  [[nodiscard]] bool has_joined() const { return has_joined_; }
  [[nodiscard]] bool has_news() const;
  /// The slots promised to the outstanding Sync. They are taken back once it is overdue.
  [[nodiscard]] std::size_t wanted() const { return is_overdue() ? 0 : sent_.sync().want(); }
  [[nodiscard]] bool is_overdue() const { return resent_; }
  /// Whether all the reports that have gathered can go at once.
  [[nodiscard]] bool fits_one_sync() const { return reports_that_fit() == next().reports_size(); }
  [[nodiscard]] instant next_wake() const;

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
  /// Keeps the account for the worker's next session on the run, if the supervisor has its last word.
  void leave_behind() const;

private:
  [[nodiscard]] int reports_that_fit() const;
  void transmit();

  worker_context& context_;
  std::uint64_t uid_;
  std::uint64_t epoch_;
  std::uint64_t seq_ = 0;
  std::uint64_t last_permit_ = 0;
  bool has_joined_ = false;
  bool must_join_ = true;
  bool resent_ = false;
  pb::Envelope next_;
  pb::Envelope sent_;
  std::string outstanding_;
  instant sent_at_{0};
};

}  // namespace mkfan::working
