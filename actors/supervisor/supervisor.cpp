#include "actors/supervisor/supervisor.hpp"

#include "actors/supervisor/live_status.hpp"
#include "wire/codec/envelope.hpp"

namespace mkfan::supervising {
namespace {

using namespace std::chrono_literals;

constexpr duration offer_interval_with_work = 250ms;
/// Offers also tell workers who the owner is.
constexpr duration offer_interval_without_work = 1s;
constexpr duration pulse_interval = 1s;

recorder claimed(stored_run run, const claim& by) {
  recorder journal{std::move(run), by.name};
  journal.record([&](pb::Record& out) {
    out.mutable_claimed()->set_node(by.node);
    out.mutable_claimed()->set_owner_died(by.owner_died);
  });
  return journal;
}

pb::Envelope offer_of(const pb::Head& head, bool has_work) {
  pb::Envelope message;
  pb::Offer& offer = *message.mutable_offer();
  offer.set_run(head.manifest().run());
  offer.set_uid(head.manifest().uid());
  offer.set_epoch(head.epoch());
  offer.set_has_work(has_work);
  offer.set_ended(head.ended());
  *offer.mutable_needs() = head.needs();
  return message;
}

}  // namespace

supervisor::supervisor(stored_run run, const claim& by)
    : journal_{claimed(std::move(run), by)},
      subject_{subjects::supervisor(journal_.head().manifest().uid(), journal_.head().epoch())},
      tasks_{journal_},
      permits_{journal_},
      crew_{journal_, tasks_, permits_} {}

void supervisor::receive(pb::Envelope message, instant now) {
  if (!is_working()) {
    return;
  }
  const pb::Head& head = journal_.head();
  if (message.has_sync()) {
    crew_.on_sync(std::move(*message.mutable_sync()), now);
  } else if (message.has_echo()) {
    crew_.on_echo(now);
  } else if (message.offer().uid() == head.manifest().uid() && message.offer().epoch() > head.epoch()) {
    appended(false);
  }
}

void supervisor::appended(bool won) {
  if (won) {
    journal_.appended();
  } else {
    deposed_ = retiring_ = true;
  }
}

void supervisor::fetched(const std::string& hash, std::string_view bytes) {
  tasks_.fetched(hash, bytes);
}

void supervisor::steer(const pb::Steering& wish, const std::string& key) {
  if (!is_working() || (!key.empty() && !obeyed_.insert(key).second)) {
    return;
  }
  if (wish.has_tune()) {
    journal_.record([&](pb::Record& out) { *out.mutable_tuned() = wish.tune(); });
  }
  if (wish.has_stop()) {
    journal_.stop(wish.stop().status(), wish.stop().error(), wish.stop().hint());
  }
  if (!key.empty()) {
    journal_.then(erase_key{key});
  }
}

void supervisor::hand_over() {
  if (is_working()) {
    journal_.record([](pb::Record& out) { out.mutable_claimed(); });
    pb::Envelope knock;
    knock.mutable_knock();
    journal_.send(subjects::everyone, std::move(knock));
    retire_after_append({retire::handed_over});
  }
}

std::vector<effect> supervisor::flush(instant now) {
  if (deposed_) {
    return {retire{retire::deposed}};
  }
  if (is_working()) {
    work(now);
  }
  if (journal_.head().ended() && !retiring_) {
    const pb::Envelope last_offer = offer_of(journal_.head(), false);
    journal_.send(subjects::everyone, last_offer);
    journal_.send(subjects::followers(last_offer.offer().run()), last_offer);
    retire_after_append({retire::ended});
  }
  return journal_.flush(now);
}

instant supervisor::next_wake() const {
  return is_working() ? std::min({next_offer_, next_echo_, next_pulse_, permits_.next_wake()}) : never;
}

void supervisor::work(instant now) {
  tasks_.sow();
  crew_.end_if_complete();
  if (journal_.head().ended()) {
    return;
  }
  permits_.grant(now);
  offer(now);
  crew_.nudge();
  beat(now);
  if (journal_.head().has_stop() && !state().money().has_live_shift()) {
    journal_.record([](pb::Record& out) { out.mutable_ended(); });
  }
}

void supervisor::offer(instant now) {
  const bool has_work = crew_.admits() && tasks_.has_work();
  if (now >= next_offer_ || (has_work && !offered_work_)) {
    journal_.send(subjects::everyone, offer_of(journal_.head(), has_work));
    next_offer_ = now + (has_work ? offer_interval_with_work : offer_interval_without_work);
  }
  offered_work_ = has_work;
}

void supervisor::beat(instant now) {
  if (now >= next_echo_) {
    pb::Envelope echo;
    echo.mutable_echo();
    journal_.send_now(subject_, std::move(echo));
    next_echo_ = now + echo_interval;
  }
  if (now < next_pulse_) {
    return;
  }
  next_pulse_ = now + pulse_interval;
  pb::Pulse pulse = take_pulse(state(), tasks_, crew_, permits_.waits_for_cap());
  for (const std::string& note : pulse.notes()) {
    if (noticed_.insert(note).second) {
      journal_.then(notice{note});
    }
  }
  if (pulse.SerializeAsString() != journal_.head().pulse().SerializeAsString()) {
    journal_.record([&](pb::Record& out) { *out.mutable_pulse() = std::move(pulse); });
  }
}

void supervisor::retire_after_append(retire last) {
  retiring_ = true;
  journal_.then(last);
}

}  // namespace mkfan::supervising
