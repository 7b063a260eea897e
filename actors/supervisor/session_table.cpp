#include "actors/supervisor/session_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "wire/codec/envelope.hpp"
#include "wire/ports/names.hpp"

namespace mkfan::supervising {
namespace {

using standing = session_table::member::standing;

constexpr std::size_t most_refusals = 16;

void introduce(session_table::member& member, const pb::Session& session) {
  member.node = session.node();
  member.name = to_valid_utf8(session.worker());
  member.lease = std::chrono::milliseconds{session.lease_ms()};
}

}  // namespace

session_table::session_table(recorder& journal, dispatcher& tasks, admission& permits)
    : journal_{journal},
      tasks_{tasks},
      permits_{permits},
      expired_leases_{journal.head().live_status().expired_leases()} {
  for (const auto& [id, account] : journal_.state().money().accounts()) {
    if (!account.session.gone()) {
      introduce(members_[id], account.session);
      set_status(members_[id], standing::awaited);
      members_[id].caching = journal_.head().limits().cache();  // Until it says otherwise.
      present_.insert(id);
    }
  }
}

void session_table::on_sync(pb::Sync sync, instant now) {
  if (!is_valid_name(sync.session().node()) || (sync.seq() == 0 && sync.declined().empty())) {
    journal_.then(notice{"dropping a malformed message from a worker"});
    return;
  }
  if (!sync.declined().empty()) {
    if (refusals_.size() < most_refusals) {
      refusals_[to_valid_utf8(sync.session().worker())] = to_valid_utf8(sync.declined());
    }
    return;
  }
  const std::uint64_t session = sync.session().id();
  const std::string subject = subjects::node(sync.session().node());
  member& sender = members_[session];
  if (sync.seq() < sender.seq) {
    return;
  }
  sender.heard_at = clock_.elapsed();
  if (sync.seq() == sender.seq && !sender.reply.empty()) {
    journal_.then(publish{subject, sender.reply});
    return;
  }
  pb::Envelope reply = reply_to(sync);
  pb::Orders& orders = *reply.mutable_orders();
  if (sync.seq() == sender.seq ||
      (!sync.has_joining() && (sender.status != standing::active || sync.seq() != sender.seq + 1))) {
    orders.set_rejoin(true);
    journal_.send(subject, std::move(reply));
    return;
  }
  sender.seq = sync.seq();
  sender.nudged = false;
  sender.caching = sync.caching();
  sender.note = to_valid_utf8(sync.note());
  if (sync.has_joining()) {
    join(sender, sync, orders, now);
  }
  read(session, sync, orders);
  if (sync.session().gone()) {
    tasks_.release_all(session, false);
    permits_.forget(session);
    set_status(sender, standing::gone);
    present_.erase(session);
  }
  end_if_complete();
  if (journal_.head().ended()) {
    return;
  }
  permits_.grant(now);
  permits_.collect(session, orders);
  if (sender.status == standing::active && !sender.told_to_leave) {
    tasks_.apply_seeds();
    tasks_.fill(orders, session, sync.want(), admits(), now);
    orders.set_more(tasks_.has_wake_for(session) || (admits() && tasks_.has_work()));
  }
  sender.told_to_leave = sender.told_to_leave || journal_.head().has_stop();
  orders.set_leave(sender.told_to_leave);
  *orders.mutable_limits() = journal_.head().limits();
  orders.set_has_replies(journal_.state().money().billed().replies() > 0);
  *orders.mutable_remnants() = journal_.state().money().remnants();
  *orders.mutable_excesses() = journal_.state().money().excesses();
  orders.set_unguarded(!journal_.head().options().rules().guards());
  sender.reply = journal_.send(subject, std::move(reply));
}

pb::Envelope session_table::reply_to(const pb::Sync& sync) const {
  pb::Envelope reply;
  reply.mutable_orders()->set_session(sync.session().id());
  reply.mutable_orders()->set_seq(sync.seq());
  reply.mutable_orders()->set_epoch(journal_.head().epoch());
  return reply;
}

void session_table::join(member& sender, const pb::Sync& sync, pb::Orders& orders, instant now) {
  const std::uint64_t session = sync.session().id();
  introduce(sender, sync.session());
  set_status(sender, standing::active);
  present_.insert(session);
  sender.told_to_leave = false;
  tasks_.release_all(session, false);
  permits_.forget(session);
  if (std::string objection = objection_to(sync.joining().pin()); !objection.empty()) {
    refusals_[sender.name] = std::move(objection);
    sender.told_to_leave = true;
  } else {
    refusals_.erase(sender.name);
  }
  for (const pb::TaskId& task : sync.joining().holding()) {
    if (!tasks_.adopt(session, task, now)) {
      *orders.add_revoked() = task;
    }
  }
}

/// The first worker to join decides the run's models, unless the client has.
std::string session_table::objection_to(const pb::Pin& pin) {
  const pb::Head& head = journal_.head();
  if (!head.needs().model()) {
    return {};
  }
  if (head.limits().has_max_nano_usd() && !pin.priced()) {
    return fmt::format("--max-cost needs `prices` for each model of its provider '{}'", pin.provider());
  }
  if (head.pin().provider().empty()) {
    journal_.record([&](pb::Record& out) { *out.mutable_pinned() = pin; });
  }
  if (pin.provider() != head.pin().provider() || pin.settings() != head.pin().settings()) {
    return fmt::format("the run uses provider '{}' with {}, and the worker has '{}' with {}",
                       head.pin().provider(), head.pin().settings(), pin.provider(), pin.settings());
  }
  return {};
}

void session_table::read(std::uint64_t session, pb::Sync& sync, pb::Orders& orders) {
  permits_.settle(sync);
  if (const std::uint64_t missed = journal_.state().missed_cuts(); missed > 0) {
    journal_.stop(
        pb::HALT, "prompt-cut",
        fmt::format("the server cuts long prompts, and had cut {} before that showed; give it a larger "
                    "context window if you can, then `mkfan resume RUN` asks for those again",
                    missed));
  }
  for (pb::Report& report : *sync.mutable_reports()) {
    const task_key task = key_of(report.advanced());
    if (!tasks_.accept(session, std::move(report))) {
      set_key(*orders.add_revoked(), task);
    }
  }
  if (!sync.fatal().empty()) {
    journal_.stop(pb::HALT, to_valid_utf8(sync.fatal()), "once that is fixed, `mkfan resume RUN` goes on");
  }
  for (pb::Ask& wanted : *sync.mutable_asks()) {
    if (!journal_.head().has_stop() &&
        (!wanted.has_intent() || tasks_.is_held_by(key_of(wanted.intent()), session))) {
      permits_.ask(session, std::move(wanted));
    }
  }
}

void session_table::on_echo(instant now) {
  clock_.on_echo(now);
  std::erase_if(present_, [&](std::uint64_t session) {
    member& each = members_.at(session);
    if (clock_.elapsed() - each.heard_at <= each.lease) {
      return false;
    }
    journal_.then(notice{fmt::format("worker {} is silent, so its branches go elsewhere", each.name)});
    tasks_.release_all(session, true);
    permits_.write_off(session);
    set_status(each, standing::gone);
    each.reply.clear();
    ++expired_leases_;
    return true;
  });
}

void session_table::end_if_complete() {
  if (tasks_.is_complete() &&
      std::ranges::none_of(present_, [&](std::uint64_t session) { return members_.at(session).caching; })) {
    tasks_.end_run();
  }
}

void session_table::nudge() {
  for (const std::uint64_t session : present_) {
    member& each = members_.at(session);
    const bool has_news =
        permits_.has_grants_for(session) ||
        (!each.told_to_leave && (journal_.head().has_stop() || tasks_.has_wake_for(session)));
    if (each.status == standing::active && has_news && !std::exchange(each.nudged, true)) {
      pb::Envelope message;
      message.mutable_nudge()->set_session(session);
      journal_.send(subjects::node(each.node), std::move(message));
    }
  }
}

void session_table::set_status(member& whose, standing status) {
  awaited_ -= whose.status == standing::awaited ? 1 : 0;
  awaited_ += status == standing::awaited ? 1 : 0;
  whose.status = status;
}

}  // namespace mkfan::supervising
