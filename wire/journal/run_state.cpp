#include "wire/journal/run_state.hpp"

#include "wire/codec/values.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan {

void merge_limits(pb::Limits& limits, const pb::Limits& change) {
  if (change.has_max_failures() || change.has_max_failure_percent()) {
    limits.clear_max_failures();
    limits.clear_max_failure_percent();
  }
  limits.MergeFrom(change);
}

run_state::run_state(pb::Snapshot saved) : head_{std::move(*saved.mutable_head())}, batching_{saved} {
  for (pb::Snapshot::OpenGroup& each : *saved.mutable_groups()) {
    const std::uint64_t id = each.group().id();
    groups_.emplace(id, open_group{std::move(each)});
  }
  for (pb::Session& session : *saved.mutable_sessions()) {
    pb::Accounted whole;
    *whole.mutable_session() = std::move(session);
    ledger_.apply(std::move(whole));
  }
  for (const auto& [id, lot] : batching_.lots()) {
    park_tasks_of(lot);
  }
  ledger_.reserve_for_batches(batching_.reserved());
  failures_ = totals().failures() - head_.manifest().restored_failures();
}

pb::Snapshot run_state::snapshot() const {
  pb::Snapshot saved;
  *saved.mutable_head() = head_;
  for (const auto& [id, each] : groups_) {
    each.save(*saved.add_groups());
  }
  ledger_.save(saved);
  batching_.save(saved);
  return saved;
}

void run_state::apply(pb::Record record, position at) {
  switch (record.kind_case()) {
    case pb::Record::kResumed:
      return resume(*record.mutable_resumed());
    case pb::Record::kClaimed:
      return claim(record.claimed());
    case pb::Record::kOpened:
      return open(std::move(*record.mutable_opened()), at);
    case pb::Record::kAdvanced:
      return advance(std::move(*record.mutable_advanced()), at);
    case pb::Record::kSealed:
      return group(record.sealed().group()).seal(std::move(*record.mutable_sealed()->mutable_page()));
    case pb::Record::kSeeded:
      return seed(*record.mutable_seeded(), at);
    case pb::Record::kIntended:
      return group(record.intended().group()).intend(record.intended().index(), record.intended().tool());
    case pb::Record::kAccounted:
      return ledger_.apply(std::move(*record.mutable_accounted()));
    case pb::Record::kPinned:
      return head_.set_allocated_pin(record.release_pinned());
    case pb::Record::kTuned:
      return merge_limits(*head_.mutable_limits(), record.tuned());
    case pb::Record::kStopping:
      return head_.set_allocated_stop(record.release_stopping());
    case pb::Record::kEnded:
      return end(*record.mutable_ended());
    case pb::Record::kLiveStatus:
      return head_.set_allocated_live_status(record.release_live_status());
    case pb::Record::kHeld:
      head_.set_has_lost_a_node(true);
      return group(record.held().group()).set_holder(record.held());
    case pb::Record::kParked:
      return park(*record.mutable_parked());
    case pb::Record::kWoken:
      return wake(*record.mutable_woken());
    case pb::Record::kBatched:
      batching_.apply(std::move(*record.mutable_batched()));
      return ledger_.reserve_for_batches(batching_.reserved());
    case pb::Record::kPacked:
      return group(record.packed().group()).repack(std::move(*record.mutable_packed()));
    case pb::Record::kShelved:
      return group(record.shelved().group()).shelve(std::move(*record.mutable_shelved()));
    case pb::Record::KIND_NOT_SET:
      break;
  }
  throw malformed{"a record is of an unknown kind"};
}

const open_group* run_state::find(std::uint64_t group) const {
  const auto found = groups_.find(group);
  return found != groups_.end() ? &found->second : nullptr;
}

pb::Tally run_state::totals() const {
  pb::Tally sum = head_.root().tally();
  if (const std::uint64_t restored = head_.manifest().restored_failures(); restored > 0) {
    pb::Tally earlier;
    earlier.set_failures(restored);
    pb::Tally::Entry& cause = *earlier.add_causes();
    cause.set_name("failed before the checkpoint");
    cause.set_count(restored);
    cause.set_hint("only the run that wrote the checkpoint can retry them");
    add_tally(sum, earlier);
  }
  for (const auto& [id, each] : groups_) {
    add_tally(sum, each.header().tally());
    for (const auto& [index, task] : each.started()) {
      for (const pb::Answer& answer : task.history().answers()) {
        add_answer(sum, answer);
      }
    }
  }
  for (const auto& [id, lot] : batching_.lots()) {
    add_tally(sum, lot.tally());
  }
  return sum;
}

std::uint64_t run_state::missed_cuts() const {
  std::uint64_t missed = 0;
  for (const pb::Remnant& each : ledger_.remnants()) {
    missed += each.missed();
  }
  return missed - head_.missed_cuts_redone();
}

open_group& run_state::group(std::uint64_t id) {
  const auto found = groups_.find(id);
  return found != groups_.end() ? found->second : throw malformed{"a record names a group that is not open"};
}

void run_state::resume(pb::Resumed& change) {
  if (change.has_manifest()) {
    head_.set_allocated_manifest(change.release_manifest());
  }
  if (change.has_needs()) {
    head_.set_allocated_needs(change.release_needs());
  }
  if (change.has_pin()) {
    head_.set_allocated_pin(change.release_pin());
  }
  if (change.has_options()) {
    head_.set_allocated_options(change.release_options());
  }
  merge_limits(*head_.mutable_limits(), change.limits());
  for (auto& [id, each] : groups_) {
    if (change.forget_intents()) {
      each.forget_intents();
    }
    if (head_.ended()) {
      each.forget_losses();
    }
  }
  batching_.resume(change.forget_intents());
  ledger_.reserve_for_batches(batching_.reserved());
  if (!head_.owner().empty()) {
    head_.set_has_lost_a_node(true);
  }
  head_.clear_stop();
  head_.clear_ended();
  head_.clear_owner();
  head_.clear_live_status();
  ledger_.lose();
}

void run_state::claim(const pb::Claimed& claimed) {
  if (claimed.owner_died() && !head_.owner().empty()) {
    ledger_.lose(head_.owner());
  }
  if (!claimed.node().empty() && !head_.owner().empty()) {  // The claimant may not know yet that it has died.
    head_.set_has_lost_a_node(true);
  }
  head_.set_owner(claimed.node());
  head_.set_epoch(head_.epoch() + 1);
}

void run_state::open(pb::Group opened, position at) {
  const std::uint64_t id = opened.id();
  if (opened.parent_group() == 0) {
    groups_.clear();
    batching_.rewind();
    head_.clear_root();
    head_.set_missed_cuts_redone(head_.missed_cuts_redone() + missed_cuts());
    failures_ = 0;
  } else {
    group(opened.parent_group()).wait_for(opened.parent_index(), id);
  }
  head_.set_last_group(id);
  opened.set_opened_at(at);
  groups_.emplace_hint(groups_.end(), id, open_group{std::move(opened)});
}

void run_state::advance(pb::Advanced step, position at) {
  open_group& target = group(step.group());
  const std::uint64_t closed = step.answer().group().id();
  if (is_failure(target.header(), step.outcome())) {
    ++failures_;
  }
  target.advance(std::move(step), at);
  groups_.erase(closed);
}

void run_state::seed(pb::Seeded& seeded, position at) {
  open_group& target = group(seeded.group());
  failures_ -= target.header().tally().failures();
  for (pb::Seed& next : *seeded.mutable_seeds()) {
    for (const pb::Answer& answer : next.redo().history().answers()) {
      failures_ += answer.group().tally().failures();
    }
    target.seed(std::move(next), at);
  }
  failures_ += target.header().tally().failures();
}

void run_state::park(pb::Parked& change) {
  for (const std::uint64_t lot : change.replaced()) {
    unpark_tasks_of(batching_.take(lot));
  }
  for (pb::Lot& lot : *change.mutable_lots()) {
    park_tasks_of(lot);
    batching_.add(std::move(lot));
  }
}

void run_state::park_tasks_of(const pb::Lot& lot) {
  for (const task_range& range : ranges_of(lot)) {
    group(range.group).park(range.first, range.count, lot.asks());
  }
}

void run_state::unpark_tasks_of(const pb::Lot& lot) {
  for (const task_range& range : ranges_of(lot)) {
    group(range.group).unpark(range.first, range.count);
  }
}

void run_state::wake(pb::Woken& woken) {
  unpark_tasks_of(batching_.take(woken.lot()));
  for (pb::ParkedTask& task : *woken.mutable_tasks()) {
    group(task.group()).restore(std::move(*task.mutable_past()));
  }
}

void run_state::end(pb::Ended& ended) {
  if (ended.has_root()) {
    head_.set_allocated_root(ended.release_root());
    head_.clear_stop();
    groups_.clear();
  }
  head_.set_ended(true);
  head_.clear_owner();
  head_.mutable_live_status()->clear_running();
  head_.mutable_live_status()->clear_slowest();
  head_.mutable_live_status()->clear_workers();
  ledger_.lose();
}

}  // namespace mkfan
