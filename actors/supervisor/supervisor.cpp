#include "actors/supervisor/supervisor.hpp"

#include "actors/supervisor/live_status.hpp"
#include "wire/codec/envelope.hpp"
#include "wire/journal/control.hpp"
#include "wire/journal/questions.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan::supervising {
namespace {

using namespace std::chrono_literals;

constexpr duration offer_interval_with_work = 250ms;
/// Offers also tell workers who the owner is.
constexpr duration offer_interval_without_work = 1s;
constexpr duration live_status_interval = 1s;

recorder claimed(stored_run run, const claim& by) {
  recorder records{std::move(run), by.name};
  records.record([&](pb::Record& out) {
    out.mutable_claimed()->set_node(by.node);
    out.mutable_claimed()->set_owner_died(by.owner_died);
  });
  return records;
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
    : recorder_{claimed(std::move(run), by)},
      subject_{subjects::supervisor(recorder_.head().manifest().uid(), recorder_.head().epoch())},
      tasks_{recorder_},
      permits_{recorder_},
      parking_{recorder_, tasks_},
      sessions_{recorder_, tasks_, permits_, parking_} {}

void supervisor::receive(pb::Envelope message, instant now) {
  if (!is_working()) {
    return;
  }
  const pb::Head& head = recorder_.head();
  if (message.has_sync()) {
    sessions_.on_sync(std::move(*message.mutable_sync()), now);
  } else if (message.has_echo()) {
    sessions_.on_echo(now);
  } else if (message.offer().uid() == head.manifest().uid() && message.offer().epoch() > head.epoch()) {
    appended(false);
  }
}

void supervisor::appended(bool won) {
  if (won) {
    recorder_.appended();
  } else {
    deposed_ = retiring_ = true;
  }
}

void supervisor::fetched(const std::string& hash, std::string_view bytes) {
  tasks_.fetched(hash, bytes);
  parking_.fetched(hash, bytes);
}

void supervisor::steer(const pb::Control& control, const std::string& key) {
  if (!is_working() || (!key.empty() && !applied_keys_.insert(key).second)) {
    return;
  }
  for (pb::Record& change : control_records(control, recorder_.head(), recorded_by::owner)) {
    recorder_.record([&](pb::Record& out) { out = std::move(change); });
  }
  for (pb::Record& change : answer_records(control, state().batching())) {
    recorder_.record([&](pb::Record& out) { out = std::move(change); });
  }
  if (!key.empty()) {
    recorder_.then(erase_key{key});
  }
}

void supervisor::hand_over() {
  if (is_working()) {
    recorder_.record([](pb::Record& out) { out.mutable_claimed(); });
    pb::Envelope wakeup;
    wakeup.mutable_wakeup();
    recorder_.send(subjects::everyone, std::move(wakeup));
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
  if (recorder_.head().ended() && !retiring_) {
    const pb::Envelope last_offer = offer_of(recorder_.head(), false);
    recorder_.send(subjects::everyone, last_offer);
    recorder_.send(subjects::followers(last_offer.offer().run()), last_offer);
    retire_after_append({retire::ended});
  }
  return recorder_.flush(now);
}

instant supervisor::next_wake() const {
  return is_working()
             ? std::min({next_offer_, next_echo_, next_live_status_, next_chore_, permits_.next_wake()})
             : never;
}

void supervisor::work(instant now) {
  tasks_.apply_seeds();
  tasks_.shelve();
  sessions_.end_if_complete();
  if (recorder_.head().ended()) {
    return;
  }
  permits_.grant(now);
  parking_.work(sessions_.activity(), now);
  next_chore_ = parking_.next_wake(now);
  offer(now);
  sessions_.nudge(now);
  throughput_.follow(state(), now);
  beat(now);
  if (recorder_.head().has_stop() && !state().money().has_live_session() && !parking_.delays_end()) {
    recorder_.record([](pb::Record& out) { out.mutable_ended(); });
  }
}

void supervisor::offer(instant now) {
  const bool has_work = (sessions_.admits() && tasks_.has_work()) || parking_.seeks_clerk();
  if (now >= next_offer_ || (has_work && !offered_work_)) {
    recorder_.send(subjects::everyone, offer_of(recorder_.head(), has_work));
    next_offer_ = now + (has_work ? offer_interval_with_work : offer_interval_without_work);
  }
  offered_work_ = has_work;
}

void supervisor::beat(instant now) {
  if (now >= next_echo_) {
    pb::Envelope echo;
    echo.mutable_echo();
    recorder_.send_now(subject_, std::move(echo));
    next_echo_ = now + echo_interval;
  }
  if (now < next_live_status_) {
    return;
  }
  next_live_status_ = now + live_status_interval;
  pb::LiveStatus live_status = take_live_status(state(), tasks_, sessions_, permits_, now);
  throughput_.report(state(), live_status, now);
  // A provider's error may differ each time, in a delay or an id.
  if (const pb::Wait& wait = live_status.wait();
      live_status.has_wait() && !wait.is_steady() && noticed_.insert(cause_of(wait.cause())).second) {
    recorder_.then(notice{wait.cause()});
  }
  for (const std::string& note : live_status.notes()) {
    if (noticed_.insert(note).second) {
      recorder_.then(notice{note});
    }
  }
  if (live_status.SerializeAsString() != recorder_.head().live_status().SerializeAsString()) {
    recorder_.record([&](pb::Record& out) { *out.mutable_live_status() = std::move(live_status); });
  }
}

void supervisor::retire_after_append(retire last) {
  retiring_ = true;
  recorder_.then(last);
}

}  // namespace mkfan::supervising
