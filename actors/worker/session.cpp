#include "actors/worker/session.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actors/worker/parking_rules.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan::working {
namespace {

/// A session with nothing to do says goodbye, so that idle workers cost a long run nothing.
constexpr duration longest_idle = std::chrono::seconds{2};

}  // namespace

session::session(worker_context& context, const pb::Offer& offer, run_backends backends)
    : context_{context},
      run_{offer.run()},
      uid_{offer.uid()},
      link_{context, offer.uid(), offer.epoch()},
      calls_{context, link_, std::move(backends)},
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
  if (offer.has_work()) {
    prospect_ = std::max(prospect_, prospect::offered);
  }
}

void session::on_nudge() {
  prospect_ = prospect::nudged;
}

void session::on_orders(pb::Orders orders) {
  if (is_over() || !link_.expects(orders)) {
    return;
  }
  if (orders.rejoin()) {
    link_.start_over(link_.epoch());
    return;
  }
  const pb::Sync& read = link_.acknowledge();
  if (read.session().gone()) {
    state_ = state::over;
    return;
  }
  calls_.configure(orders);
  for (const pb::TaskId& task : orders.revoked()) {
    revoke(key_of(task));
  }
  for (const pb::Report& stored : read.reports()) {
    on_acknowledged(stored);
  }
  for (const std::uint64_t permit : orders.permits()) {
    calls_.on_granted(permit);
  }
  for (const pb::TaskId& task : orders.claimed()) {
    if (const job* leader = find(key_of(task))) {
      calls_.on_claimed(leader->origin.job.number);
    }
  }
  clerk_.on_orders(orders);
  wake_parents(orders);
  start_tasks(orders);
  if (orders.more()) {
    prospect_ = std::max(prospect_, prospect::offered);
  }
  dismissed_ = dismissed_ || orders.leave();
  if (state_ == state::leaving || dismissed_) {
    leave();
  }
}

void session::on_acknowledged(const pb::Report& report) {
  if (report.advanced().has_answer()) {
    cache_.write(key_of(report.advanced()));
  }
  job* sender = report.advanced().has_outcome() ? nullptr : find(key_of(report.advanced()));
  if (sender == nullptr || !report.advanced().has_answer()) {
    return;
  }
  ++sender->origin.ordinal;
  if (sender->at == phase::awaiting_ack) {
    begin_call(*sender, std::move(sender->next_call));
  }
}

void session::begin_call(job& from, std::shared_ptr<call_request> request) {
  from.at = phase::calling;
  if (from.unmet_claim && from.unmet_claim != claim_of(*request)) {
    give_up_claim(from);
  }
  call_origin origin = from.origin;
  origin.batches = from.batches && !std::exchange(from.goes_live, false);
  from.origin.has_followed = false;
  std::optional<pb::Call> spare;
  if (!from.spares.empty()) {
    pb::RequestId id;
    encode_request_id(request->id, id);
    spare = take_spare(from.spares, id);
  }
  if (std::optional<pb::Parking> question = spare ? std::nullopt : parking_for_person(*request)) {
    pb::Report given_back;
    *given_back.mutable_parks() = *std::move(question);
    release(origin.job.number, std::move(given_back));
  } else if (std::optional<completed_call> completed =
                 spare ? calls_.deliver(std::move(origin), std::move(request), *std::move(spare))
                       : calls_.begin(std::move(origin), std::move(request))) {
    on_completed(*std::move(completed));
  }
}

void session::give_up_claim(job& from) {
  if (const std::optional<std::uint64_t> claim = std::exchange(from.unmet_claim, std::nullopt)) {
    link_.next().add_failed_keys(*claim);
  }
}

void session::wake_parents(pb::Orders& orders) {
  for (pb::Advanced& wake : *orders.mutable_wakes()) {
    if (job* parent = find(key_of(wake)); parent != nullptr && parent->at == phase::awaiting_group) {
      parent->at = phase::stepping;
      ++parent->origin.ordinal;
      ++active_;
      context_.effects.emplace_back(
          resume_branch{parent->origin.job, std::make_shared<pb::Answer>(std::move(*wake.mutable_answer()))});
    }
  }
}

void session::start_tasks(pb::Orders& orders) {
  std::map<std::uint64_t, std::shared_ptr<const group_brief>> groups;
  for (const pb::GroupPlan& sent : orders.plans()) {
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
    jobs_.emplace(number, job{.origin = {.job = {uid_, number},
                                         .group = group->second,
                                         .task = task,
                                         .ordinal = ordinal,
                                         .fresh = assignment.fresh(),
                                         .packs = assignment.packs(),
                                         .has_followed = assignment.has_followed()},
                              .spares = std::move(*assignment.mutable_spares()),
                              .item = assignment.packs() || assignment.batches() ? assignment.item() : "",
                              .batches = assignment.batches(),
                              .goes_live = assignment.goes_live()});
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
  job& stepper = found->second;
  if (auto* made = std::get_if<pb::Report>(&step)) {
    const bool finished = is_last(step);
    give_up_claim(stepper);
    report(stepper, std::move(*made));
    stepper.at = phase::awaiting_group;
    --active_;
    if (finished) {
      ++context_.tasks_done;
      numbers_.erase(stepper.origin.task);
      jobs_.erase(found);
      return;
    }
  } else if (stepper.answer) {
    report(stepper, {});
    stepper.at = phase::awaiting_ack;
  }
  if (const auto* damage = std::get_if<broken>(&step)) {
    const std::string name = stepper.origin.task_name();
    calls_.fail(fmt::format("{}: {}{}{}", damage->code, name, name.empty() ? "" : ": ", damage->why));
    release(number);
  } else if (state_ != state::working) {
    release(number);
  } else if (stepper.at == phase::awaiting_ack) {
    stepper.next_call = std::get<std::shared_ptr<call_request>>(std::move(step));
  } else if (stepper.at == phase::stepping) {
    begin_call(stepper, std::get<std::shared_ptr<call_request>>(std::move(step)));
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
  if (++branch_failures_[failed.origin.task] > most_restarts) {
    stepped(number, broken{"internal-error", what});
    return;
  }
  context_.effects.emplace_back(notice{.run = run_,
                                       .branch = failed.origin.task_name(),
                                       .text = "internal error: " + what + "; going on from the journal"});
  if (failed.answer) {
    report(failed, {});
  }
  release(number);
}

void session::report(job& from, pb::Report made) {
  set_key(*made.mutable_advanced(), from.origin.task);
  made.set_ordinal(from.origin.ordinal);
  if (const std::shared_ptr<pb::Answer> answer = std::move(from.answer)) {
    *made.mutable_advanced()->mutable_answer() = std::move(*answer);
  }
  *link_.next().add_reports() = std::move(made);
}

void session::on_cache_get(std::uint64_t number, const std::optional<std::string>& stored) {
  if (std::optional<completed_call> completed = calls_.on_cache_get(number, stored)) {
    on_completed(*std::move(completed));
  }
}

void session::on_cache_put(std::uint64_t number) {
  if (const std::optional<std::uint64_t> claim = cache_.written(number)) {
    link_.next().add_cached_keys(*claim);
  }
}

void session::on_result(std::uint64_t number, call_result result) {
  if (std::optional<completed_call> completed = calls_.on_result(number, std::move(result))) {
    on_completed(*std::move(completed));
  }
}

void session::on_completed(completed_call call) {
  const auto found = jobs_.find(call.job);
  if (found == jobs_.end()) {
    return;
  }
  job& asker = found->second;
  if (!call.answer) {
    pb::Report given_back;
    if (call.parks) {
      call.parks->set_item(std::move(asker.item));
      *given_back.mutable_parks() = *std::move(call.parks);
    }
    release(call.job, std::move(given_back));
    return;
  }
  asker.unmet_claim = call.unmet_claim;
  if (call.for_cache) {
    cache_.add(asker.origin.task, *std::move(call.for_cache));
  }
  asker.at = phase::stepping;
  asker.answer = call.answer;
  context_.effects.emplace_back(resume_branch{asker.origin.job, std::move(call.answer)});
}

void session::leave() {
  state_ = std::max(state_, state::leaving);
  calls_.stop_probing();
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

void session::drain() {
  is_draining_ = true;
  leave();
}

void session::abandon() {
  state_ = state::over;
  cache_.write_all();
  while (!jobs_.empty()) {
    remove(jobs_.begin()->first);
  }
}

void session::release(std::uint64_t number, pb::Report given_back) {
  given_back.set_released(!given_back.has_parks());
  report(jobs_.at(number), std::move(given_back));
  remove(number);
}

void session::revoke(task_key task) {
  link_.drop_reports_of(task);
  cache_.write(task);
  if (const job* held = find(task)) {
    remove(held->origin.job.number);
  }
}

/// A call of it that is in flight still completes, and is billed.
void session::remove(std::uint64_t number) {
  const auto removed = jobs_.extract(number);
  static_cast<void>(calls_.cancel(number));
  numbers_.erase(removed.mapped().origin.task);
  active_ -= removed.mapped().at == phase::awaiting_group ? 0 : 1;
  context_.effects.emplace_back(stop_branch{{uid_, number}});
}

session::job* session::find(task_key task) {
  const auto found = numbers_.find(task);
  return found != numbers_.end() ? &jobs_.at(found->second) : nullptr;
}

void session::tick() {
  if (is_over()) {
    return;
  }
  for (completed_call& completed : calls_.tick()) {
    on_completed(std::move(completed));
  }
  link_.resend_if_due();
  if (!jobs_.empty() || expects_work() || stays_as_clerk()) {
    busy_at_ = context_.now;
  }
  if (state_ == state::working && (context_.now - busy_at_ >= longest_idle || calls_.has_failed())) {
    leave();
  }
  if (state_ == state::leaving && !link_.has_joined()) {  // Nobody waits for its goodbye.
    state_ = state::over;
  }
}

/// One that was dismissed still helps to cancel the run's batches.
bool session::takes_chores() const {
  return !is_draining_ && (state_ == state::working || dismissed_);
}

bool session::expects_work() const {
  return prospect_ != prospect::none || link_.has_news() || link_.wanted() > 0;
}

bool session::wants_tasks() const {
  return state_ == state::working && !link_.is_overdue() && !cache_.is_backed_up() && expects_work();
}

bool session::is_ready_for_goodbye() const {
  return state_ == state::leaving && jobs_.empty() && calls_.empty() && !cache_.is_busy() &&
         !stays_as_clerk() && link_.fits_one_sync();
}

/// A supervisor that knows the session is owed a Joining, a changed status, and a heartbeat.
bool session::owes_status(const status& current) const {
  const bool has_changed = current.note != sent_status_.note || current.wait != sent_status_.wait ||
                           (sent_status_.delays_end && !current.delays_end);
  return link_.has_joined() && (link_.must_join() || has_changed || context_.now >= link_.next_wake());
}

void session::sync(std::size_t want) {
  status current{calls_.note(), calls_.wait(), cache_.is_busy() || calls_.awaits_probe() || clerk_.is_busy()};
  const bool says_goodbye = is_ready_for_goodbye();
  const bool collects = prospect_ == prospect::nudged || (prospect_ == prospect::offered && want > 0);
  if (!collects && !link_.has_news() && !says_goodbye && !owes_status(current)) {
    return;
  }
  pb::Sync& sync = link_.next();
  if (link_.must_join()) {
    calls_.rejoin(*sync.mutable_joining());
    list_holdings(*sync.mutable_joining());
  }
  sync.mutable_session()->set_gone(says_goodbye);
  sync.set_takes_chores(takes_chores());
  sync.set_note(current.note);
  if (!current.wait.cause.empty()) {
    sync.mutable_wait()->set_cause(current.wait.cause);
    sync.mutable_wait()->set_is_steady(current.wait.is_steady);
  } else {
    sync.clear_wait();
  }
  sync.set_delays_end(current.delays_end);
  sent_status_ = std::move(current);
  // While the cache is backed up the Sync asks for no tasks, so an offer still stands.
  prospect_ = cache_.is_backed_up() ? std::min(prospect_, prospect::offered) : prospect::none;
  served_at_ = want > 0 ? context_.now : served_at_;
  link_.send(want);
}

void session::list_holdings(pb::Joining& joining) const {
  std::map<task_key, std::uint64_t> ordinals;
  for (const pb::Report& unread : link_.next().reports()) {
    ordinals.emplace(key_of(unread.advanced()), unread.ordinal());
  }
  for (const auto& [number, each] : jobs_) {
    ordinals.emplace(each.origin.task, each.origin.ordinal);
  }
  for (const auto& [task, ordinal] : ordinals) {
    pb::TaskId& held = *joining.add_holding();
    set_key(held, task);
    held.set_ordinal(ordinal);
  }
}

instant session::next_wake() const {
  if (is_over() || !link_.has_joined()) {
    return never;
  }
  const bool may_idle =
      jobs_.empty() && prospect_ == prospect::none && state_ == state::working && !stays_as_clerk();
  return std::min({link_.next_wake(), calls_.next_wake(), cache_.next_wake(),
                   may_idle ? busy_at_ + longest_idle : never});
}

}  // namespace mkfan::working
