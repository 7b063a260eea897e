#include "actors/worker/sync_link.hpp"

#include <algorithm>

#include "wire/codec/envelope.hpp"

namespace mkfan::working {
namespace {

/// A lease outlasts this many heartbeats.
constexpr int beats_per_lease = 4;
constexpr duration longest_resend_wait = std::chrono::seconds{1};
/// A large message takes a while to cross and to be stored, and sending it again would only add to that.
constexpr std::size_t bytes_per_microsecond = 4;
/// As for Orders. One report may be larger.
constexpr std::size_t most_report_bytes = 4U << 20;
constexpr std::size_t most_past_sessions = 1024;

}  // namespace

sync_link::sync_link(worker_context& context, std::uint64_t uid, std::uint64_t epoch)
    : context_{context}, uid_{uid}, epoch_{epoch} {
  pb::Session& session = *next().mutable_session();
  if (auto past = context.past_sessions.extract(uid)) {
    session = std::move(past.mapped().totals);
    seq_ = past.mapped().seq;
    last_permit_ = past.mapped().last_permit;
    return;
  }
  session.set_id(context.settings.random());
  session.set_node(context.settings.node);
  session.set_worker(context.settings.name);
  session.set_lease_ms(static_cast<std::uint32_t>(to_ms(context.settings.lease)));
}

void sync_link::save_account() const {
  if (!is_idle() || !sent_.sync().session().gone()) {
    return;
  }
  if (context_.past_sessions.size() >= most_past_sessions) {
    context_.past_sessions.erase(context_.past_sessions.begin());
  }
  context_.past_sessions[uid_] = {sent_.sync().session(), seq_, last_permit_};
}

int sync_link::reports_that_fit() const {
  int count = 0;
  for (std::size_t bytes = 0; count < next().reports_size() && bytes < most_report_bytes; ++count) {
    bytes += next().reports(count).ByteSizeLong();
  }
  return count;
}

bool sync_link::has_news() const {
  const pb::Sync& sync = next();
  return !sync.reports().empty() || !sync.asks().empty() || !sync.settled().empty() ||
         !sync.fatal().empty() || !sync.claims().empty() || !sync.cached_keys().empty() ||
         !sync.failed_keys().empty() || sync.has_chore_result();
}

instant sync_link::next_wake() const {
  const duration beat = context_.settings.lease / beats_per_lease;
  const duration transfer{outstanding_.size() / bytes_per_microsecond};
  return sent_at_ + (is_idle() ? beat : std::min(longest_resend_wait + transfer, beat));
}

void sync_link::send(std::size_t want) {
  const int sent_now = reports_that_fit();
  sent_.mutable_sync()->Swap(&next());
  next().Clear();
  pb::Sync& sync = *sent_.mutable_sync();
  *next().mutable_session() = sync.session();
  for (int later = sent_now; later < sync.reports_size(); ++later) {
    *next().add_reports() = std::move(*sync.mutable_reports(later));
  }
  sync.mutable_reports()->DeleteSubrange(sent_now, sync.reports_size() - sent_now);
  sync.set_seq(++seq_);
  sync.set_want(static_cast<std::uint32_t>(want));
  outstanding_ = seal_envelope(sent_, context_.settings.name);
  state_ = state::awaiting_orders;
  asked_at_ = context_.now;
  transmit();
}

void sync_link::resend_if_due() {
  if (!is_idle() && context_.now >= next_wake()) {
    state_ = state::overdue;
    transmit();
  }
}

void sync_link::transmit() {
  sent_at_ = context_.now;
  context_.effects.emplace_back(publish{subjects::supervisor(uid_, epoch_), outstanding_});
}

bool sync_link::expects(const pb::Orders& orders) const {
  return !is_idle() && orders.seq() == seq_ && orders.epoch() == epoch_;
}

const pb::Sync& sync_link::acknowledge() {
  outstanding_.clear();
  state_ = state::acknowledged;
  sent_.mutable_sync()->clear_want();
  return sent_.sync();
}

void sync_link::start_over(std::uint64_t epoch) {
  if (!is_idle()) {
    static_cast<void>(acknowledge());
    pb::Sync& unread = *sent_.mutable_sync();
    for (pb::Report& later : *next().mutable_reports()) {
      *unread.add_reports() = std::move(later);
    }
    next().mutable_reports()->Swap(unread.mutable_reports());
    next().mutable_cached_keys()->MergeFrom(unread.cached_keys());
    next().mutable_failed_keys()->MergeFrom(unread.failed_keys());
    if (!unread.fatal().empty()) {
      next().set_fatal(unread.fatal());
    }
  }
  next().clear_asks();
  next().clear_settled();
  epoch_ = epoch;
  state_ = has_joined() ? state::must_rejoin : state::unjoined;
}

void sync_link::drop_reports_of(task_key task) {
  auto& reports = *next().mutable_reports();
  reports.erase(std::remove_if(reports.begin(), reports.end(),
                               [&](const pb::Report& report) { return key_of(report.advanced()) == task; }),
                reports.end());
}

}  // namespace mkfan::working
