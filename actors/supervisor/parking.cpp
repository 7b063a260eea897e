#include "actors/supervisor/parking.hpp"

#include <algorithm>

#include "wire/journal/questions.hpp"

namespace mkfan::supervising {
namespace {

using namespace std::chrono_literals;

/// A batch waits no longer than this for a task that is slow to park.
constexpr duration longest_lull = 60s;
constexpr duration longest_search_for_clerk = 60s;

/// A worker that was cut off repeats its reports, and the call may have had its pack or its reply since.
bool is_outdated(const pb::Parking& asked, const pb::Started* past) {
  if (past == nullptr) {
    return false;
  }
  const auto answers_it = [&](const pb::Call& spare) {
    const pb::RequestId& request = asked.asked().request();
    return spare.request().hash() == request.hash() && spare.request().state() == request.state() &&
           spare.request().kind() == request.kind();
  };
  return asked.for_pack() ? past->goes_alone()
                          : std::any_of(past->spares().begin(), past->spares().end(), answers_it);
}

}  // namespace

bool parking::accept(std::uint64_t session, pb::Report report) {
  const task_key task = key_of(report.advanced());
  if (!tasks_.withdraw(session, task, report.ordinal())) {
    return false;
  }
  if (report.has_parks() &&
      is_outdated(report.parks(), recorder_.state().find(task.group)->find_started(task.index))) {
    tasks_.put_back(task);
    return true;
  }
  if (report.has_unpacks() && is_pack(task.index)) {
    packs_.unpack(task, std::move(*report.mutable_unpacks()));
  } else if (report.parks().for_pack() && !is_pack(task.index)) {
    packs_.gather(task, std::move(*report.mutable_parks()->mutable_item()));
  } else if (report.parks().has_question()) {
    lots_.gather(task, std::move(*report.mutable_parks()));
  } else if (report.parks().quote().calls() == 1) {
    lots_.gather(task, std::move(*report.mutable_parks()));
    parked_at_ = never;
  } else {
    tasks_.put_back(task);
  }
  return true;
}

void parking::read(std::uint64_t session, pb::Sync& sync, pb::Orders& orders, instant now) {
  for (const std::uint64_t key : sync.cached_keys()) {
    equals_.on_cached(key);
  }
  for (const std::uint64_t key : sync.failed_keys()) {
    equals_.on_failed(key);
  }
  for (const pb::Claim& wanted : sync.claims()) {
    set_key(equals_.claim(session, wanted) ? *orders.add_claimed() : *orders.add_revoked(), key_of(wanted));
  }
  if (sync.has_chore_result() && session == clerk_) {
    chores_.on_result(std::move(*sync.mutable_chore_result()), now);
  }
}

void parking::assign(std::uint64_t session, bool takes_chores, pb::Orders& orders, workers others,
                     instant now) {
  const bool serves = takes_chores && delays_end();
  if (clerk_ == 0 && serves) {
    clerk_ = session;
  } else if (clerk_ == session && !serves && !chores_.is_busy()) {
    forget(session);
  }
  if (clerk_ != session) {
    return;
  }
  orders.set_is_clerk(true);
  if (std::optional<pb::Chore> chore = serves ? chores_.take(now, others.are_idle) : std::nullopt) {
    *orders.mutable_chore() = *std::move(chore);
  }
}

void parking::forget(std::uint64_t session) {
  if (session == clerk_) {
    clerk_ = 0;
    chores_.on_clerk_lost();
  }
}

void parking::work(workers others, instant now) {
  chores_.work(now);
  park_questions(recorder_.head().has_stop() || is_quiet(others), now);
  if (recorder_.head().has_stop()) {
    sought_since_ = seeks_clerk() ? std::optional{sought_since_.value_or(now)} : std::nullopt;
    is_abandoned_ = is_abandoned_ || (sought_since_ && now >= *sought_since_ + longest_search_for_clerk);
    return;
  }
  equals_.flush();
  packs_.flush(is_quiet(others));
  parked_at_ = std::min(parked_at_, now);
  work_on_batches(is_quiet(others), now);
  if (others.are_idle && is_quiet(others) && !recorder_.state().batching().has_calls()) {
    equals_.release_all();
    equals_.flush();
    if (recorder_.state().batching().has_questions() && is_quiet(others)) {
      recorder_.stop(pb::SUSPENDED, waiting_error, advise("rows-wait"));
    }
  }
}

/// People see a question once it is in a lot. Small lots come ever more rarely, since each takes memory.
void parking::park_questions(bool at_once, instant now) {
  if (at_once || now >= next_questions_) {
    lots_.flush_questions();
    const auto lots = static_cast<int>(recorder_.state().batching().lots().size());
    next_questions_ = now + std::clamp<duration>(lots * 100ms, 500ms, longest_lull);
  }
}

void parking::work_on_batches(bool is_quiet, instant now) {
  const bool batches = is_batching(recorder_.head().limits(), now);
  const lull quiet = is_quiet ? lull::complete : now >= parked_at_ + longest_lull ? lull::pause : lull::none;
  if (quiet != lull::none || !batches) {
    lots_.flush();
  }
  // Woken tasks come first, since their next calls can join the batch.
  if (!lots_.wake_next(!batches) && batches && now >= chores_.queue_full_until()) {
    planner_.plan(quiet, now);
    static_cast<void>(lots_.wake_next(false));
  }
}

bool parking::has_news_for(std::uint64_t session, instant now) const {
  if (session != clerk_) {
    return seeks_clerk();
  }
  return chores_.next_due(now) <= now || (!delays_end() && !chores_.is_busy());
}

/// A chore that is due already waits for the clerk's Sync. All else is seen to at the supervisor's next beat.
instant parking::next_wake(instant now) const {
  const instant due = chores_.next_due(now);
  return due > now ? due : never;
}

}  // namespace mkfan::supervising
