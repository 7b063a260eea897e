#include "tests/simulation/audit.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"

namespace mkfan::simulation {

void audit::follow() {
  for (const position last = world_.journals->last(whole_.id); whole_.last < last;) {
    std::optional<std::string> snapshot;
    catch_up(*world_.journals, whole_, whole_.last + 1, [&](const pb::Entry& entry, const run_state&) {
      read(entry);
      snapshot = entry.has_snapshot() ? std::optional{entry.snapshot().SerializeAsString()} : std::nullopt;
    });
    require(!snapshot || *snapshot == state().snapshot().SerializeAsString(),
            "a snapshot is not the sum of the records");
  }
  for (const std::string& entry : std::exchange(client_.cache().unaudited, {})) {
    require(!is_calm_ || stored_replies_.contains(checksum(parse<pb::Call>(entry).text())),
            "a reply went to the cache before the journal");
  }
  const books& record = client_.record();
  if (const pb::Limits& limits = state().head().limits();
      limits.has_max_tokens() &&
      record.billed >= limits.max_tokens() + record.largest_bill + unforeseeable()) {
    require(false, fmt::format("the provider billed {} under a cap of {}, and at most {} for a call",
                               record.billed, limits.max_tokens(), record.largest_bill));
  }
}

void audit::read(const pb::Entry& entry) {
  for (const pb::Record& record : entry.records()) {
    read(record);
  }
  has_live_snapshot_ = entry.has_snapshot() ? !entry.ended() : has_live_snapshot_;
}

void audit::read(const pb::Record& record) {
  const pb::Advanced& step = record.advanced();
  require(!step.has_outcome() || finished_.insert(key_of(step)).second, "a task was deposited twice");
  if (step.answer().has_call()) {
    stored_replies_.insert(checksum(step.answer().call().text()));
  }
  const pb::Session& session = record.accounted().session();
  knows_excess_ = knows_excess_ || !session.excesses().empty();
  blind_permits_ += knows_excess_ ? 0 : session.permits_size();
  is_rewound_ = is_rewound_ || !record.opened().seeds().empty();
  forced_ += record.resumed().forget_intents() ? 1 : 0;
  seen_.note(sight::takeover, record.claimed().owner_died());
  seen_.note(sight::takeover_from_snapshot, !record.claimed().node().empty() && has_live_snapshot_);
  seen_.note(sight::halved_pack, record.packed().has_ended() && !record.packed().packs().empty());
  seen_.note(sight::full_queue, record.batched().has_queue_limit());
  seen_.note(sight::full_page, record.sealed().page().start() > 0);
}

/// What was billed above a reservation that could not have allowed for it: a rise in the hidden tokens, and
/// those of calls whose bill was lost before any had come.
std::int64_t audit::unforeseeable() const {
  const books& record = client_.record();
  const bool may_have_lost_bills = !is_calm_ || record.lost_replies > 0;
  return record.spikes +
         (may_have_lost_bills ? blind_permits_ * client_.treatment().hidden_tokens.value_or(0) : 0);
}

void audit::check_books() const {
  const books& record = client_.record();
  const ledger& money = state().money();
  const pb::Head& head = state().head();
  const std::int64_t booked = cost_of(money.billed()).tokens;
  require(booked <= record.told, "the ledger has more than was billed");
  require(!head.limits().has_max_tokens() || record.billed <= money.committed().tokens + unforeseeable(),
          "under a cap, the provider billed more than the ledger allows for");
  for (const auto& [input, times] : record.effects) {
    require(times <= 1 + forced_, "an effectful tool ran twice, unforced");
  }
  // Equal calls are merged by one owner, through a cache that works, and not in a retry.
  const bool may_repeat = has_twins_ && (head.epoch() > 1 || client_.cache().is_stalled || !is_calm_);
  for (const auto& [prompt, times] : record.lines) {
    require(times == 1 || may_repeat || (is_rewound_ && record.fold_parts.contains(prompt)),
            "a line was bought twice: " + prompt);
  }
  if (!is_calm_ || state().batching().has_open_batch()) {
    return;
  }
  require(booked == record.told, "the ledger lacks a call");
  require((money.unconfirmed().tokens > 0) == (record.lost_replies > 0),
          "`unconfirmed` and the lost replies disagree");
  require(head.stop().error() != "cost-exhausted" ||
              (booked + money.unconfirmed().tokens) * 10 >=
                  head.limits().max_tokens() * (head.limits().batch() ? 9 : 10),
          "the run stopped short of its cap");
  for (const auto& [prompt, times] : record.replies) {
    // A redone row can change how a fold is divided, and then each of its parts is new.
    require(times == 1 || may_repeat || (is_rewound_ && record.fold_parts.contains(prompt)),
            "a call was bought twice, with no node lost: " + prompt);
  }
  if (const memory_cache& cache = client_.cache();
      head.limits().cache() && !cache.is_stalled &&
      (head.has_root() || !(head.limits().batch() || head.limits().has_pack()))) {
    require(cache.entries.size() == record.replies.size(), "the run ended before the cache had its replies");
  }
}

void audit::close() const {
  require(state().snapshot().SerializeAsString() == client_.reader().state().snapshot().SerializeAsString(),
          "what a reader loads is not the sum of the records");
  const books& record = client_.record();
  const pb::Limits& limits = state().head().limits();
  require(!is_calm_ || !client_.batches().has_files(), "files were left at the provider");
  require(state().batching().batches().empty() && !client_.batches().is_working(),
          "a run ended before its batches");
  seen_.note(sight::batches, client_.batches().made());
  seen_.note(sight::lost_creation, client_.batches().lost_creations());
  seen_.note(sight::batches_under_cap, limits.has_max_tokens() && !record.lines.empty());
  seen_.note(sight::merged_calls,
             has_twins_ && is_calm_ && state().head().epoch() == 1 && !client_.cache().is_stalled);
  seen_.note(sight::calm_run, is_calm_);
  seen_.note(sight::bought_twice,
             std::ranges::count_if(record.replies, [](const auto& each) { return each.second > 1; }));
  seen_.note(sight::lost_bill_under_cap, limits.has_max_tokens() && record.billed > record.told);
  seen_.note(sight::excess_under_cap,
             limits.has_max_tokens() &&
                 find_excess(state().money().excesses(), "model").value_or(cost{}).tokens > 0);
  if (limits.cache() && !record.replies.empty()) {
    seen_.note(client_.cache().is_stalled ? sight::stalled_cache : sight::slow_cache);
  }
}

}  // namespace mkfan::simulation
