#include "actors/supervisor/session_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "wire/codec/envelope.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/ports/names.hpp"

namespace mkfan::supervising {
namespace {

using standing = session_table::member::standing;

constexpr std::size_t most_refusals = 16;

/// Where a Sync stands among those of its session.
enum class arrival {
  stale,        ///< A later one has been read.
  repeated,     ///< It has been answered, and the answer may have been lost.
  out_of_step,  ///< It follows nothing that this supervisor holds for the session.
  next,
};

bool is_well_formed(const pb::Sync& sync) {
  return is_valid_name(sync.session().node()) && (sync.seq() != 0 || !sync.declined().empty());
}

arrival classify(const pb::Sync& sync, const session_table::member& sender) {
  if (sync.seq() < sender.seq) {
    return arrival::stale;
  }
  if (sync.seq() == sender.seq) {
    return sender.reply.empty() ? arrival::out_of_step : arrival::repeated;
  }
  const bool follows = sender.status == standing::active && sync.seq() == sender.seq + 1;
  return follows || sync.has_joining() ? arrival::next : arrival::out_of_step;
}

/// Adds what all Orders repeat of the run.
void describe_run(const run_state& run, pb::Orders& orders) {
  *orders.mutable_limits() = run.head().limits();
  orders.set_has_replies(run.money().billed().replies() > 0);
  *orders.mutable_remnants() = run.money().remnants();
  *orders.mutable_excesses() = run.money().excesses();
  orders.set_compat(decode_guards(run.head().options().rules()).compat);
}

void introduce(session_table::member& member, const pb::Session& session) {
  member.node = session.node();
  member.name = to_valid_utf8(session.worker());
  member.lease = std::chrono::milliseconds{session.lease_ms()};
}

}  // namespace

session_table::session_table(recorder& records, dispatcher& tasks, admission& permits, parking& parked)
    : recorder_{records},
      tasks_{tasks},
      permits_{permits},
      parking_{parked},
      expired_leases_{records.head().live_status().expired_leases()} {
  for (const auto& [id, account] : recorder_.state().money().accounts()) {
    if (!account.session.gone()) {
      introduce(members_[id], account.session);
      set_status(members_[id], standing::awaited);
      members_[id].delays_end = recorder_.head().limits().cache();  // Until it says otherwise.
      present_.insert(id);
    }
  }
}

void session_table::on_sync(pb::Sync sync, instant now) {
  if (!is_well_formed(sync)) {
    recorder_.then(notice{"dropping a malformed message from a worker"});
    return;
  }
  if (!sync.declined().empty()) {
    note_refusal(sync);
    return;
  }
  member& sender = members_[sync.session().id()];
  const arrival kind = classify(sync, sender);
  if (kind == arrival::stale) {
    return;
  }
  sender.heard_at = clock_.elapsed();
  if (kind == arrival::repeated) {
    recorder_.then(publish{subjects::node(sync.session().node()), sender.reply});
  } else if (kind == arrival::out_of_step) {
    ask_to_rejoin(sync);
  } else {
    serve(sender, sync, now);
  }
}

void session_table::note_refusal(const pb::Sync& sync) {
  if (refusals_.size() < most_refusals) {
    refusals_[to_valid_utf8(sync.session().worker())] = to_valid_utf8(sync.declined());
  }
}

void session_table::ask_to_rejoin(const pb::Sync& sync) {
  pb::Envelope reply = reply_to(sync);
  reply.mutable_orders()->set_rejoin(true);
  recorder_.send(subjects::node(sync.session().node()), std::move(reply));
}

/// Reads a new Sync and answers it. If it ends the run, the last Offer is its answer.
void session_table::serve(member& sender, pb::Sync& sync, instant now) {
  const std::uint64_t session = sync.session().id();
  pb::Envelope reply = reply_to(sync);
  pb::Orders& orders = *reply.mutable_orders();
  sender.seq = sync.seq();
  sender.nudged = false;
  sender.delays_end = sync.delays_end();
  sender.note = to_valid_utf8(sync.note());
  sender.wait.set_cause(to_valid_utf8(sync.wait().cause()));
  sender.wait.set_is_steady(sync.wait().is_steady());
  if (sync.has_joining()) {
    join(sender, sync, orders, now);
  }
  sender.takes_chores = sync.takes_chores() && !sync.session().gone() && !refusals_.contains(sender.name);
  read(session, sync, orders, now);
  if (sync.session().gone()) {
    on_goodbye(session, sender);
  }
  end_if_complete();
  if (recorder_.head().ended()) {
    return;
  }
  permits_.grant(now);
  permits_.collect(session, orders);
  parking_.work(activity(), now);
  parking_.assign(session, sender.takes_chores, orders, activity(), now);
  if (sender.status == standing::active && !sender.told_to_leave) {
    assign_tasks(session, sync.want(), orders, now);
  }
  sender.told_to_leave = sender.told_to_leave || recorder_.head().has_stop();
  orders.set_leave(sender.told_to_leave);
  describe_run(recorder_.state(), orders);
  sender.reply = recorder_.send(subjects::node(sync.session().node()), std::move(reply));
}

void session_table::on_goodbye(std::uint64_t session, member& sender) {
  tasks_.release_all(session, false);
  permits_.forget(session);
  parking_.forget(session);
  set_status(sender, standing::gone);
  present_.erase(session);
}

void session_table::assign_tasks(std::uint64_t session, std::size_t want, pb::Orders& orders, instant now) {
  tasks_.apply_seeds();
  tasks_.fill(orders, session, want, admits(), now);
  orders.set_more(tasks_.has_wake_for(session) || (admits() && tasks_.has_work()));
}

pb::Envelope session_table::reply_to(const pb::Sync& sync) const {
  pb::Envelope reply;
  reply.mutable_orders()->set_session(sync.session().id());
  reply.mutable_orders()->set_seq(sync.seq());
  reply.mutable_orders()->set_epoch(recorder_.head().epoch());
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
  parking_.forget(session);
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
  const pb::Head& head = recorder_.head();
  if (!head.needs().model()) {
    return {};
  }
  if (head.limits().has_max_nano_usd() && !pin.priced()) {
    return fmt::format("a cap on cost needs `prices` for each model of its provider '{}'", pin.provider());
  }
  if (head.limits().batch() && !pin.takes_batches() && !pin.simulated()) {
    return fmt::format("the run uses batches, and its provider '{}' takes none", pin.provider());
  }
  if (head.pin().provider().empty()) {
    recorder_.record([&](pb::Record& out) { *out.mutable_pinned() = pin; });
  }
  if (pin.provider() != head.pin().provider() || pin.settings() != head.pin().settings()) {
    return fmt::format("the run uses provider '{}' with {}, and the worker has '{}' with {}",
                       head.pin().provider(), head.pin().settings(), pin.provider(), pin.settings());
  }
  return {};
}

void session_table::read(std::uint64_t session, pb::Sync& sync, pb::Orders& orders, instant now) {
  permits_.settle(sync);
  if (const std::uint64_t missed = recorder_.state().missed_cuts(); missed > 0) {
    recorder_.stop(pb::HALT, "prompt-cut", advise("prompts-were-cut", {{"count", missed}}));
  }
  if (!sync.reports().empty()) {
    permits_.on_reports(now);
  }
  for (pb::Report& report : *sync.mutable_reports()) {
    const task_key task = key_of(report.advanced());
    const bool is_parked = report.has_parks() || report.has_unpacks();
    if (!(is_parked ? parking_.accept(session, std::move(report))
                    : tasks_.accept(session, std::move(report)))) {
      set_key(*orders.add_revoked(), task);
    }
  }
  parking_.read(session, sync, orders, now);
  if (!sync.fatal().empty()) {
    recorder_.stop(pb::HALT, to_valid_utf8(sync.fatal()), advise("resume-once-fixed"));
  }
  for (pb::Ask& wanted : *sync.mutable_asks()) {
    if (!recorder_.head().has_stop() &&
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
    recorder_.then(notice{fmt::format("worker {} is silent, so its branches go elsewhere", each.name)});
    tasks_.release_all(session, true);
    permits_.write_off(session);
    parking_.forget(session);
    set_status(each, standing::gone);
    each.reply.clear();
    ++expired_leases_;
    return true;
  });
}

parking::workers session_table::activity() const {
  const auto delays_end = [&](std::uint64_t session) { return members_.at(session).delays_end; };
  return {awaited_ == 0, awaited_ == 0 && std::ranges::none_of(present_, delays_end)};
}

void session_table::end_if_complete() {
  const auto delays_end = [&](std::uint64_t session) { return members_.at(session).delays_end; };
  if (tasks_.is_complete() && !parking_.delays_end() && std::ranges::none_of(present_, delays_end) &&
      recorder_.state().money().live_permits() == 0) {
    tasks_.end_run();
  }
}

void session_table::nudge(instant now) {
  for (const std::uint64_t session : present_) {
    member& each = members_.at(session);
    const bool has_news =
        permits_.has_grants_for(session) || (each.takes_chores && parking_.has_news_for(session, now)) ||
        (!each.told_to_leave && (recorder_.head().has_stop() || tasks_.has_wake_for(session)));
    if (each.status == standing::active && has_news && !std::exchange(each.nudged, true)) {
      pb::Envelope message;
      message.mutable_nudge()->set_session(session);
      recorder_.send(subjects::node(each.node), std::move(message));
    }
  }
}

void session_table::set_status(member& whose, standing status) {
  awaited_ -= whose.status == standing::awaited ? 1 : 0;
  awaited_ += status == standing::awaited ? 1 : 0;
  whose.status = status;
}

}  // namespace mkfan::supervising
