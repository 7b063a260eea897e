#include "actors/worker/worker.hpp"

#include <algorithm>

#include "wire/codec/envelope.hpp"
#include "wire/ports/names.hpp"

namespace mkfan::working {
namespace {

using namespace std::chrono_literals;

constexpr duration first_snooze = 2s;
constexpr duration longest_snooze = 60s;

std::size_t minus(std::size_t a, std::size_t b) {
  return a > b ? a - b : 0;
}

}  // namespace

worker::worker(worker_settings settings, std::shared_ptr<backend_factory> backends)
    : context_{std::move(settings)}, backends_{std::move(backends)} {}

void worker::receive(pb::Envelope message, instant now) {
  context_.now = now;
  if (message.has_offer()) {
    on_offer(message.offer());
  } else if (session* ordered = message.has_orders() ? find_by_id(message.orders().session()) : nullptr) {
    ordered->on_orders(std::move(*message.mutable_orders()));
  } else if (session* nudged = message.has_nudge() ? find_by_id(message.nudge().session()) : nullptr) {
    nudged->on_nudge();
  }
}

void worker::on_offer(const pb::Offer& offer) {
  if (session* current = find(offer.uid())) {
    current->on_offer(offer);
    return;
  }
  const auto snoozed = snoozes_.find(offer.uid());
  if (draining_ || !offer.has_work() || !is_valid_run_id(offer.run()) ||
      (snoozed != snoozes_.end() && snoozed->second.epoch >= offer.epoch() &&
       context_.now < snoozed->second.until)) {
    return;
  }
  if (auto backends = backends_->accept(offer.needs())) {
    sessions_.emplace(offer.uid(), std::make_unique<session>(context_, offer, *std::move(backends)));
  } else {
    decline(offer, backends.error());
  }
}

void worker::decline(const pb::Offer& offer, const std::string& reason) {
  if (!snoozes_.contains(offer.uid())) {
    context_.effects.emplace_back(notice{.run = offer.run(), .text = "declining the run: " + reason});
  }
  pb::Envelope message;
  message.mutable_sync()->mutable_session()->set_node(context_.settings.node);
  message.mutable_sync()->mutable_session()->set_worker(context_.settings.name);
  message.mutable_sync()->set_declined(reason);
  context_.effects.emplace_back(publish{subjects::supervisor(offer.uid(), offer.epoch()),
                                        seal_envelope(message, context_.settings.name)});
  snooze_run(offer.uid(), offer.epoch());
}

void worker::snooze_run(std::uint64_t uid, std::uint64_t epoch) {
  std::erase_if(snoozes_, [&](const auto& old) { return old.second.until + longest_snooze < context_.now; });
  snooze& pause = snoozes_[uid];
  const duration length = pause.epoch == epoch ? std::min(2 * pause.length, longest_snooze) : first_snooze;
  pause = {epoch, context_.now + length, length};
}

void worker::stepped(job_id job, branch_step step, instant now) {
  context_.now = now;
  if (session* owner = find(job.run)) {
    owner->stepped(job.number, std::move(step));
  }
}

void worker::on_branch_failed(job_id job, const std::string& what, instant now) {
  context_.now = now;
  if (session* owner = find(job.run)) {
    owner->on_branch_failed(job.number, what);
  }
}

void worker::on_cache_get(job_id job, const std::optional<std::string>& stored, instant now) {
  context_.now = now;
  if (session* owner = find(job.run)) {
    owner->on_cache_get(job.number, stored);
  }
}

void worker::on_result(job_id job, call_result result, instant now) {
  context_.now = now;
  if (session* owner = find(job.run); owner != nullptr && owner->has_call(job.number)) {
    owner->on_result(job.number, std::move(result));
  } else {
    context_.calls.abandoned(job.number);
  }
}

void worker::on_cache_put(job_id job, instant now) {
  context_.now = now;
  if (session* owner = find(job.run)) {
    owner->on_cache_put(job.number);
  }
}

void worker::on_chore_done(std::uint64_t uid, pb::ChoreResult result, instant now) {
  context_.now = now;
  if (session* owner = find(uid)) {
    owner->on_chore_done(std::move(result));
  }
}

void worker::keep_only(const std::set<std::string>& open_runs) {
  for (const auto& [uid, each] : sessions_) {
    if ((each->link().is_overdue() || !each->link().has_joined()) && !open_runs.contains(each->run())) {
      each->abandon();
    }
  }
}

void worker::share_with(std::map<std::string, std::size_t> others, instant now) {
  context_.calls.share_with(std::move(others), now);
}

void worker::drain() {
  draining_ = true;
  for (const auto& [uid, each] : sessions_) {
    each->drain();
  }
}

std::vector<effect> worker::flush(instant now) {
  context_.now = now;
  for (auto each = sessions_.begin(); each != sessions_.end();) {
    session& current = *each->second;
    current.tick();
    if (!current.is_over()) {
      ++each;
      continue;
    }
    if (current.was_dismissed()) {
      snooze_run(each->first, current.link().epoch());
    }
    current.link().save_account();
    each = sessions_.erase(each);
  }
  context_.calls.pump(now, [this](job_id job) {
    session* owner = find(job.run);
    return owner != nullptr ? owner->start_call(job.number) : std::nullopt;
  });
  share_slots();
  return std::exchange(context_.effects, {});
}

/// Free slots go first to the run that has the fewest, and no run takes more than its share while others
/// have work. A task that waits for its own run's cap or pace keeps no slot from another run.
void worker::share_slots() {
  std::vector<session*> ready;
  std::size_t taken = 0;
  std::size_t wanting = 0;
  for (const auto& [uid, each] : sessions_) {
    taken += each->active() - each->awaiting_permits() + each->link().wanted();
    wanting += each->wants_tasks() ? 1 : 0;
    if (each->can_sync()) {
      ready.push_back(each.get());
    }
  }
  std::stable_sort(ready.begin(), ready.end(), [](const session* a, const session* b) {
    return std::pair{a->active(), a->served_at()} < std::pair{b->active(), b->served_at()};
  });
  const std::size_t slots = context_.settings.slots;
  const std::size_t share = (slots + wanting - 1) / std::max<std::size_t>(1, wanting);
  for (session* each : ready) {
    const std::size_t room =
        std::min(minus(slots, taken + each->awaiting_permits()), minus(share, each->active()));
    each->sync(each->wants_tasks() ? room : 0);
    taken += each->link().wanted();
  }
}

instant worker::next_wake() const {
  instant first = context_.calls.next_wake();
  for (const auto& [uid, each] : sessions_) {
    first = std::min(first, each->next_wake());
  }
  return first;
}

void worker::describe(pb::Presence& presence) const {
  presence.set_slots(context_.settings.slots);
  presence.set_busy(context_.calls.in_flight());
  presence.set_done(context_.tasks_done);
  std::set<std::string> providers;
  for (const auto& [uid, each] : sessions_) {
    for (const route& way : each->backends().routes) {
      providers.insert(way.provider.name);
    }
  }
  presence.mutable_calling()->Assign(providers.begin(), providers.end());
}

session* worker::find(std::uint64_t uid) {
  const auto found = sessions_.find(uid);
  return found != sessions_.end() ? found->second.get() : nullptr;
}

session* worker::find_by_id(std::uint64_t session_id) {
  const auto found = std::find_if(sessions_.begin(), sessions_.end(), [&](const auto& each) {
    return each.second->link().session() == session_id;
  });
  return found != sessions_.end() ? found->second.get() : nullptr;
}

}  // namespace mkfan::working
