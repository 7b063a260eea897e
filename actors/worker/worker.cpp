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

worker::worker(worker_settings settings, std::shared_ptr<equipment> tools)
    : shop_{std::move(settings)}, equipment_{std::move(tools)} {}

void worker::receive(pb::Envelope message, instant now) {
  shop_.now = now;
  if (message.has_offer()) {
    on_offer(message.offer());
  } else if (shift* ordered = message.has_orders() ? find_by_id(message.orders().shift()) : nullptr) {
    ordered->on_orders(std::move(*message.mutable_orders()));
  } else if (shift* nudged = message.has_nudge() ? find_by_id(message.nudge().shift()) : nullptr) {
    nudged->on_nudge();
  }
}

void worker::on_offer(const pb::Offer& offer) {
  if (shift* current = find(offer.uid())) {
    current->on_offer(offer);
    return;
  }
  const auto snoozed = snoozes_.find(offer.uid());
  if (draining_ || !offer.has_work() || !is_valid_run_id(offer.run()) ||
      (snoozed != snoozes_.end() && snoozed->second.epoch >= offer.epoch() &&
       shop_.now < snoozed->second.until)) {
    return;
  }
  if (auto terms = equipment_->accept(offer.needs())) {
    shifts_.emplace(offer.uid(), std::make_unique<shift>(shop_, offer, *std::move(terms)));
  } else {
    decline(offer, terms.error());
  }
}

void worker::decline(const pb::Offer& offer, const std::string& reason) {
  if (!snoozes_.contains(offer.uid())) {
    shop_.effects.emplace_back(notice{.run = offer.run(), .text = "declining the run: " + reason});
  }
  pb::Envelope message;
  message.mutable_sync()->mutable_shift()->set_node(shop_.settings.node);
  message.mutable_sync()->mutable_shift()->set_worker(shop_.settings.name);
  message.mutable_sync()->set_declined(reason);
  shop_.effects.emplace_back(
      publish{subjects::supervisor(offer.uid(), offer.epoch()), seal_envelope(message, shop_.settings.name)});
  stay_away(offer.uid(), offer.epoch());
}

void worker::stay_away(std::uint64_t uid, std::uint64_t epoch) {
  std::erase_if(snoozes_, [&](const auto& old) { return old.second.until + longest_snooze < shop_.now; });
  snooze& pause = snoozes_[uid];
  const duration length = pause.epoch == epoch ? std::min(2 * pause.length, longest_snooze) : first_snooze;
  pause = {epoch, shop_.now + length, length};
}

void worker::stepped(job_id job, branch_step step, instant now) {
  shop_.now = now;
  if (shift* owner = find(job.run)) {
    owner->stepped(job.number, std::move(step));
  }
}

void worker::recalled(job_id job, const std::optional<std::string>& stored, instant now) {
  shop_.now = now;
  if (shift* owner = find(job.run)) {
    owner->recalled(job.number, stored);
  }
}

void worker::landed(job_id job, call_result result, instant now) {
  shop_.now = now;
  if (shift* owner = find(job.run); owner != nullptr && owner->has_call(job.number)) {
    owner->landed(job.number, std::move(result));
  } else {
    shop_.calls.abandoned(job.number);
  }
}

void worker::remembered(job_id job, instant now) {
  shop_.now = now;
  if (shift* owner = find(job.run)) {
    owner->remembered();
  }
}

void worker::keep_only(const std::set<std::string>& open_runs) {
  for (const auto& [uid, each] : shifts_) {
    if ((each->link().is_overdue() || !each->link().has_joined()) && !open_runs.contains(each->run())) {
      each->abandon();
    }
  }
}

void worker::share_with(std::map<std::string, std::size_t> others, instant now) {
  shop_.calls.share_with(std::move(others), now);
}

void worker::drain() {
  draining_ = true;
  for (const auto& [uid, each] : shifts_) {
    each->leave();
  }
}

std::vector<effect> worker::flush(instant now) {
  shop_.now = now;
  for (auto each = shifts_.begin(); each != shifts_.end();) {
    each->second->tick();
    if (each->second->is_over() && each->second->was_dismissed()) {
      stay_away(each->first, each->second->link().epoch());
    }
    if (each->second->is_over()) {
      each->second->link().leave_behind();
    }
    each = each->second->is_over() ? shifts_.erase(each) : std::next(each);
  }
  shop_.calls.pump(now, [this](job_id job) {
    shift* owner = find(job.run);
    return owner != nullptr ? owner->start_call(job.number) : std::nullopt;
  });
  share_slots();
  return std::exchange(shop_.effects, {});
}

/// Free slots go first to the run that has the fewest, and no run takes more than its share while others
/// have work. A task that waits for its own run's cap or pace keeps no slot from another run.
void worker::share_slots() {
  std::vector<shift*> ready;
  std::size_t taken = 0;
  std::size_t hungry = 0;
  for (const auto& [uid, each] : shifts_) {
    taken += each->active() - each->asking() + each->link().wanted();
    hungry += each->is_hungry() ? 1 : 0;
    if (each->can_sync()) {
      ready.push_back(each.get());
    }
  }
  std::stable_sort(ready.begin(), ready.end(), [](const shift* a, const shift* b) {
    return std::pair{a->active(), a->served_at()} < std::pair{b->active(), b->served_at()};
  });
  const std::size_t slots = shop_.settings.slots;
  const std::size_t share = (slots + hungry - 1) / std::max<std::size_t>(1, hungry);
  for (shift* each : ready) {
    const std::size_t room = std::min(minus(slots, taken + each->asking()), minus(share, each->active()));
    each->sync(each->is_hungry() ? room : 0);
    taken += each->link().wanted();
  }
}

instant worker::next_wake() const {
  instant first = shop_.calls.next_wake();
  for (const auto& [uid, each] : shifts_) {
    first = std::min(first, each->next_wake());
  }
  return first;
}

void worker::describe(pb::Presence& presence) const {
  presence.set_slots(shop_.settings.slots);
  presence.set_busy(shop_.calls.in_flight());
  presence.set_done(shop_.tasks_done);
  std::set<std::string> providers;
  for (const auto& [uid, each] : shifts_) {
    providers.insert(each->provider());
  }
  presence.mutable_calling()->Assign(providers.begin(), providers.end());
}

shift* worker::find(std::uint64_t uid) {
  const auto found = shifts_.find(uid);
  return found != shifts_.end() ? found->second.get() : nullptr;
}

shift* worker::find_by_id(std::uint64_t shift_id) {
  const auto found = std::find_if(shifts_.begin(), shifts_.end(),
                                  [&](const auto& each) { return each.second->link().shift() == shift_id; });
  return found != shifts_.end() ? found->second.get() : nullptr;
}

}  // namespace mkfan::working
