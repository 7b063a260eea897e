#include "actors/worker/session.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "wire/codec/tasks.hpp"

namespace mkfan::working {
namespace {

/// A session with nothing to do says goodbye, so that idle workers cost a long run nothing.
constexpr duration longest_idle = std::chrono::seconds{2};

std::shared_ptr<const group_brief> brief_of(const std::string& run, const pb::Orders::GroupPlan& sent) {
  const std::string& hash = sent.plan().hash();
  return std::make_shared<const group_brief>(
      group_brief{run, sent.path(), hash, hash.empty() ? make_content(sent.plan().content()) : nullptr});
}

}  // namespace

session::session(worker_context& context, const pb::Offer& offer, run_backends terms)
    : context_{context},
      run_{offer.run()},
      uid_{offer.uid()},
      link_{context, offer.uid(), offer.epoch()},
      calls_{context, link_, offer.uid(), std::move(terms)},
      busy_at_{context.now} {}

void session::on_offer(const pb::Offer& offer) {
  if (offer.epoch() < link_.epoch()) {
    return;
  }
  if (offer.ended()) {
    abandon();
    return;
  }
  if (offer.epoch() > link_.epoch()) {
    link_.start_over(offer.epoch());
  }
  offered_ = offered_ || offer.has_work();
}

void session::on_nudge() {
  nudged_ = offered_ = true;
}

void session::on_orders(pb::Orders orders) {
  if (over_ || !link_.expects(orders)) {
    return;
  }
  if (orders.rejoin()) {
    link_.start_over(link_.epoch());
    return;
  }
  const pb::Sync& read = link_.acknowledge();
  if (read.session().gone()) {
    over_ = true;
    return;
  }
  calls_.configure(orders);
  for (const pb::TaskId& task : orders.revoked()) {
    revoke(key_of(task));
  }
  for (const pb::Report& stored : read.reports()) {
    acknowledged(stored);
  }
  for (const std::uint64_t permit : orders.permits()) {
    calls_.granted(permit);
  }
  take(orders);
  offered_ = offered_ || orders.more();
  dismissed_ = dismissed_ || orders.leave();
  if (leaving_ || dismissed_) {
    leave();
  }
}

void session::acknowledged(const pb::Report& report) {
  if (report.advanced().has_answer()) {
    cache_.write(key_of(report.advanced()));
  }
  job* sender = report.advanced().has_outcome() ? nullptr : find(key_of(report.advanced()));
  if (sender == nullptr || !report.advanced().has_answer()) {
    return;
  }
  ++sender->terms.ordinal;
  if (sender->at == phase::awaiting_ack) {
    begin_call(*sender, std::move(sender->next_call));
  }
}

void session::begin_call(job& from, std::shared_ptr<call_request> request) {
  from.at = phase::calling;
  if (!from.spares.empty()) {
    pb::RequestId id;
    encode_request_id(request->id, id);
    if (std::optional<pb::Call> spare = take_spare(from.spares, id)) {
      const auto answer = std::make_shared<pb::Answer>();
      *answer->mutable_call() = *std::move(spare);
      conclude(from.terms.job, {answer});
      return;
    }
  }
  calls_.begin(from.terms, std::move(request));
}

void session::take(pb::Orders& orders) {
  for (pb::Advanced& wake : *orders.mutable_wakes()) {
    if (job* parent = find(key_of(wake)); parent != nullptr && parent->at == phase::waiting) {
      parent->at = phase::thinking;
      ++parent->terms.ordinal;
      ++active_;
      context_.effects.emplace_back(resume_branch{
          {uid_, parent->terms.job}, std::make_shared<pb::Answer>(std::move(*wake.mutable_answer()))});
    }
  }
  std::map<std::uint64_t, std::shared_ptr<const group_brief>> groups;
  for (const pb::Orders::GroupPlan& sent : orders.plans()) {
    groups.emplace(sent.group(), brief_of(run_, sent));
  }
  for (pb::Assignment& assignment : *orders.mutable_assignments()) {
    const auto group = groups.find(assignment.group());
    const task_key task = key_of(assignment);
    if (group == groups.end() || numbers_.contains(task)) {
      continue;
    }
    const std::uint64_t number = ++context_.last_job;
    const auto ordinal = static_cast<std::uint64_t>(assignment.history().answers_size());
    jobs_.emplace(number, job{.terms = {number, group->second, task, ordinal, assignment.fresh()},
                              .spares = std::move(*assignment.mutable_spares())});
    numbers_.emplace(task, number);
    ++active_;
    context_.effects.emplace_back(start_branch{{uid_, number}, group->second, std::move(assignment)});
  }
}

void session::stepped(std::uint64_t number, branch_step step) {
  const auto found = jobs_.find(number);
  if (found == jobs_.end()) {
    return;
  }
  job& thinker = found->second;
  if (auto* made = std::get_if<pb::Report>(&step)) {
    const bool finished = made->advanced().has_outcome();
    report(thinker, std::move(*made));
    thinker.at = phase::waiting;
    --active_;
    if (finished) {
      ++context_.tasks_done;
      numbers_.erase(thinker.terms.task);
      jobs_.erase(found);
      return;
    }
  } else if (thinker.answer) {
    report(thinker, {});
    thinker.at = phase::awaiting_ack;
  }
  if (const auto* damage = std::get_if<broken>(&step)) {
    const std::string name = caller::branch_of(thinker.terms);
    calls_.fail(fmt::format("{}: {}{}{}", damage->code, name, name.empty() ? "" : ": ", damage->why));
    release(number);
  } else if (leaving_) {
    release(number);
  } else if (thinker.at == phase::awaiting_ack) {
    thinker.next_call = std::get<std::shared_ptr<call_request>>(std::move(step));
  } else if (thinker.at == phase::thinking) {
    begin_call(thinker, std::get<std::shared_ptr<call_request>>(std::move(step)));
  }
}

/// A reply that the branch was given is reported first, so it is not bought again.
void session::on_branch_failed(std::uint64_t number, const std::string& what) {
  constexpr int most_restarts = 3;
  const auto found = jobs_.find(number);
  if (found == jobs_.end()) {
    return;
  }
  job& failed = found->second;
  if (++branch_failures_[failed.terms.task] > most_restarts) {
    stepped(number, broken{"internal-error", what});
    return;
  }
  context_.effects.emplace_back(notice{.run = run_,
                                       .branch = caller::branch_of(failed.terms),
                                       .text = "internal error: " + what + "; going on from the journal"});
  if (failed.answer) {
    report(failed, {});
  }
  release(number);
}

void session::report(job& from, pb::Report made) {
  set_key(*made.mutable_advanced(), from.terms.task);
  made.set_ordinal(from.terms.ordinal);
  if (const std::shared_ptr<pb::Answer> answer = std::move(from.answer)) {
    *made.mutable_advanced()->mutable_answer() = std::move(*answer);
  }
  *link_.next().add_reports() = std::move(made);
}

void session::on_cache_get(std::uint64_t number, const std::optional<std::string>& stored) {
  conclude(number, calls_.on_cache_get(number, stored));
}

void session::on_result(std::uint64_t number, call_result result) {
  conclude(number, calls_.on_result(number, std::move(result)));
}

void session::conclude(std::uint64_t number, caller::verdict verdict) {
  const auto found = jobs_.find(number);
  if (found == jobs_.end()) {
    return;
  }
  if (verdict.dropped) {
    release(number);
  } else if (verdict.answer) {
    if (verdict.for_cache) {
      cache_.add(found->second.terms.task, *std::move(verdict.for_cache));
    }
    found->second.at = phase::thinking;
    found->second.answer = verdict.answer;
    context_.effects.emplace_back(resume_branch{{uid_, number}, std::move(verdict.answer)});
  }
}

void session::leave() {
  leaving_ = true;
  calls_.stand_down();
  std::vector<std::uint64_t> idle;
  for (const auto& [number, each] : jobs_) {
    if (!each.answer && calls_.cancel(number)) {
      idle.push_back(number);
    }
  }
  std::sort(idle.begin(), idle.end());
  for (const std::uint64_t number : idle) {
    release(number);
  }
}

void session::abandon() {
  over_ = leaving_ = true;
  cache_.write_all();
  while (!jobs_.empty()) {
    remove(jobs_.begin()->first);
  }
}

void session::release(std::uint64_t number) {
  pb::Report given_back;
  given_back.set_released(true);
  report(jobs_.at(number), std::move(given_back));
  remove(number);
}

void session::revoke(task_key task) {
  link_.drop_reports_of(task);
  cache_.write(task);
  if (const job* held = find(task)) {
    remove(held->terms.job);
  }
}

/// A call of it that is in flight still lands, and is billed.
void session::remove(std::uint64_t number) {
  const auto removed = jobs_.extract(number);
  static_cast<void>(calls_.cancel(number));
  numbers_.erase(removed.mapped().terms.task);
  active_ -= removed.mapped().at == phase::waiting ? 0 : 1;
  context_.effects.emplace_back(stop_branch{{uid_, number}});
}

session::job* session::find(task_key task) {
  const auto found = numbers_.find(task);
  return found != numbers_.end() ? &jobs_.at(found->second) : nullptr;
}

void session::tick() {
  if (over_) {
    return;
  }
  for (auto& [number, settled] : calls_.tick()) {
    conclude(number, std::move(settled));
  }
  link_.resend_if_due();
  if (!jobs_.empty() || offered_ || link_.has_news() || link_.wanted() > 0) {
    busy_at_ = context_.now;
  }
  if (!leaving_ && (context_.now - busy_at_ >= longest_idle || calls_.has_failed())) {
    leave();
  }
  over_ = leaving_ && !link_.has_joined();
}

bool session::is_hungry() const {
  return !leaving_ && !link_.is_overdue() && !cache_.is_backed_up() &&
         (offered_ || link_.has_news() || link_.wanted() > 0);
}

void session::sync(std::size_t want) {
  const bool says_goodbye =
      leaving_ && jobs_.empty() && calls_.empty() && !cache_.is_busy() && link_.fits_one_sync();
  const std::string note = calls_.note();
  const bool is_outdated = note != said_note_ || (said_caching_ && !cache_.is_busy());
  const bool owes_word =
      link_.has_joined() && (link_.must_join() || is_outdated || context_.now >= link_.next_wake());
  if (!(want > 0 && offered_) && !link_.has_news() && !nudged_ && !says_goodbye && !owes_word) {
    return;
  }
  pb::Sync& sync = link_.next();
  if (link_.must_join()) {
    calls_.rejoin(*sync.mutable_joining());
    list_holdings(*sync.mutable_joining());
  }
  sync.mutable_session()->set_gone(says_goodbye);
  sync.set_note(said_note_ = note);
  sync.set_caching(said_caching_ = cache_.is_busy());
  nudged_ = false;
  offered_ = offered_ && cache_.is_backed_up();
  served_at_ = want > 0 ? context_.now : served_at_;
  link_.send(want);
}

void session::list_holdings(pb::Joining& joining) const {
  std::map<task_key, std::uint64_t> ordinals;
  for (const pb::Report& unread : link_.next().reports()) {
    ordinals.emplace(key_of(unread.advanced()), unread.ordinal());
  }
  for (const auto& [number, each] : jobs_) {
    ordinals.emplace(each.terms.task, each.terms.ordinal);
  }
  for (const auto& [task, ordinal] : ordinals) {
    pb::TaskId& held = *joining.add_holding();
    set_key(held, task);
    held.set_ordinal(ordinal);
  }
}

instant session::next_wake() const {
  if (over_ || !link_.has_joined()) {
    return never;
  }
  const bool may_idle = jobs_.empty() && !offered_ && !leaving_;
  return std::min({link_.next_wake(), calls_.next_wake(), cache_.next_wake(),
                   may_idle ? busy_at_ + longest_idle : never});
}

}  // namespace mkfan::working
