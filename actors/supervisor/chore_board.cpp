#include "actors/supervisor/chore_board.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/human.hpp"
#include "base/text.hpp"
#include "runtime/schedule/batch_queue.hpp"
#include "runtime/schedule/retry.hpp"
#include "wire/journal/control.hpp"
#include "wire/journal/usage.hpp"

namespace mkfan::supervising {
namespace {

using namespace std::chrono_literals;

/// A stop that cancels batches waits no longer than this for a provider that is down.
constexpr duration patience_at_a_stop = 60s;
/// A provider may not know a batch for a moment after making it.
constexpr duration time_to_show = 60s;
constexpr int tries_to_discard = 3;

duration poll_interval(const pb::Batch& batch) {
  return std::chrono::milliseconds{batch.target().poll_ms()};
}

duration time_to_look_again(const pb::Batch& batch) {
  return std::min<duration>(poll_interval(batch), time_to_create);
}

/// The clerk began to create it within `time_to_create`, if at all. The rest is for the request to cross, at
/// a megabyte a second, and for the provider's listing to catch up.
duration time_to_settle(const pb::Batch& batch) {
  return 2 * time_to_create + poll_interval(batch) + duration{batch.quote().bytes()};
}

std::string name_of(const pb::Batch& batch) {
  return batch.id().empty() ? "a batch" : "batch " + to_valid_utf8(batch.id());
}

bool cancels_batches(const pb::Head& head) {
  return code_of(head.stop()) == "cancelled" || code_of(head.stop()) == "too-many-failures";
}

}  // namespace

bool chore_board::cancels(instant now) const {
  return cancels_batches(recorder_.head()) || now >= end_of_batches(recorder_.head().limits());
}

bool chore_board::is_tended(const pb::Batch& batch) const {
  const bool goes_on = !recorder_.head().has_stop() || cancels_batches(recorder_.head());
  return batch.stage() == pb::Batch::SPENT || (goes_on && batch.stage() != pb::Batch::LOST);
}

bool chore_board::needs_clerk() const {
  return std::ranges::any_of(state().batches(), [&](const auto& each) { return is_tended(each.second); });
}

instant chore_board::due_at(const pb::Batch& batch, instant now) const {
  const auto known = watches_.find(batch.token());
  if (!is_tended(batch) || known == watches_.end()) {
    return is_tended(batch) ? instant{0} : never;
  }
  const bool must_cancel =
      batch.stage() == pb::Batch::OPEN && !known->second.was_asked_to_cancel && cancels(now);
  return must_cancel ? instant{0} : known->second.due;
}

instant chore_board::next_due(instant now) const {
  instant first = never;
  for (const auto& [token, batch] : state().batches()) {
    first = std::min(first, out_ ? never : due_at(batch, now));
  }
  return first;
}

void chore_board::work(instant now) {
  for (const auto& [token, batch] : state().batches()) {
    const bool is_unwanted = recorder_.head().has_stop() || !is_batching(recorder_.head().limits(), now);
    if (batch.stage() == pb::Batch::PLANNED && is_unwanted && !(out_ && out_->token == token)) {
      advance(batch, pb::Batch::SPENT);
    } else if (batch.stage() == pb::Batch::WRITTEN_OFF) {
      pb::Session lost;
      lost.mutable_unconfirmed()->set_input_tokens(cost_of(batch.quote()).tokens);
      lost.mutable_unconfirmed()->set_nano_usd(cost_of(batch.quote()).nano_usd);
      book(lost);
      advance(batch, pb::Batch::SPENT);
    }
  }
}

std::optional<pb::Chore> chore_board::take(instant now, bool is_settled) {
  work(now);
  if (next_due(now) > now) {
    return std::nullopt;
  }
  const auto first = std::ranges::min_element(state().batches(), {}, [&](const auto& each) {
    const auto known = watches_.find(each.first);
    return known != watches_.end() && known->second.is_uploaded && each.second.stage() == pb::Batch::PLANNED
               ? instant::min()
               : due_at(each.second, now);
  });
  return issue(first->second, now, is_settled);
}

pb::Chore::Kind chore_board::kind_for(const pb::Batch& batch, instant now) {
  watch& known = watches_[batch.token()];
  switch (batch.stage()) {
    case pb::Batch::PLANNED:
      return std::exchange(known.is_uploaded, false) ? pb::Chore::CREATE : pb::Chore::UPLOAD;
    case pb::Batch::CREATING:
      return pb::Chore::FIND;
    case pb::Batch::SPENT:
      return pb::Chore::DISCARD;
    default:
      break;
  }
  known.was_asked_to_cancel = cancels(now);
  if (known.has_ended) {
    return pb::Chore::COLLECT;
  }
  return known.was_asked_to_cancel && batch.stage() == pb::Batch::OPEN ? pb::Chore::CANCEL : pb::Chore::POLL;
}

pb::Chore chore_board::issue(pb::Batch batch, instant now, bool is_settled) {
  pb::Chore next;
  next.set_id(recorder_.head().epoch() << 32U | ++issued_);
  next.set_kind(kind_for(batch, now));
  out_ = {next.id(), batch.token(), next.kind()};
  watch& known = watches_[batch.token()];
  if (next.kind() == pb::Chore::CREATE) {
    known.doubted_since.reset();
    batch.set_created_ms(to_ms(now));
    advance(batch, pb::Batch::CREATING);
  } else if (next.kind() == pb::Chore::FIND) {
    known.doubted_since = known.doubted_since.value_or(now);
    out_->is_conclusive = is_settled && now >= *known.doubted_since + time_to_settle(batch);
    for (const auto& [token, other] : state().batches()) {
      if (!other.id().empty()) {
        next.add_other_batches(other.id());
      }
    }
  } else if (next.kind() == pb::Chore::DISCARD) {
    out_->is_conclusive = is_settled || !batch.id().empty();  // An upload may still be on its way.
  } else if (next.kind() == pb::Chore::UPLOAD || next.kind() == pb::Chore::COLLECT) {
    for (const auto& [id, lot] : state().lots()) {
      if (lot.batch() == batch.token()) {
        next.add_lots()->set_hash(lot.hash());
      }
    }
  }
  *next.mutable_batch() = std::move(batch);
  return next;
}

void chore_board::on_clerk_lost() {
  out_.reset();
  for (auto& [token, known] : watches_) {
    known.is_uploaded = false;
  }
}

void chore_board::on_result(pb::ChoreResult result, instant now) {
  if (!out_ || out_->id != result.id()) {
    return;
  }
  const chore_out done = *std::exchange(out_, std::nullopt);
  pb::Batch batch = state().batches().at(done.token);
  watch& known = watches_[done.token];
  known.due = now + poll_interval(batch);
  const bool has_worked =
      result.status() == pb::ChoreResult::DONE || result.status() == pb::ChoreResult::PENDING;
  if (has_worked && done.kind != pb::Chore::UPLOAD && done.kind != pb::Chore::DISCARD) {
    failing_since_.reset();  // Those two also work while no batch can be made.
    known.failures = 0;
  }
  if (result.status() == pb::ChoreResult::DONE) {
    on_done(done, std::move(batch), result, now);
  } else if (result.status() == pb::ChoreResult::ABSENT) {
    on_absent(done, batch, now);
  } else if (result.status() != pb::ChoreResult::PENDING) {
    on_failure(done, batch, result, now);
  } else if (done.kind == pb::Chore::FIND) {
    if (cancels(now)) {
      give_up(batch,
              "batch-lost: the answer to a batch's creation was lost, and until it ends it cannot be told "
              "from another's, or cancelled");
    }
  } else if (result.finished() != batch.finished()) {
    batch.set_finished(result.finished());
    advance(batch, batch.stage());
  }
}

void chore_board::on_done(const chore_out& done, pb::Batch batch, pb::ChoreResult& result, instant now) {
  watch& known = watches_[done.token];
  known.due = done.kind == pb::Chore::CREATE ? known.due : now;
  switch (done.kind) {
    case pb::Chore::UPLOAD:
      known.is_uploaded = true;
      break;
    case pb::Chore::CREATE:
    case pb::Chore::FIND:
      batch.set_id(result.batch_id());
      known.had_company = queued_beside(batch) > 0;
      recorder_.then(
          notice{fmt::format("{} is open, with {}", name_of(batch), counted(batch.quote().calls(), "line"))});
      advance(std::move(batch), pb::Batch::OPEN);
      break;
    case pb::Chore::POLL:
      known.has_ended = true;
      break;
    case pb::Chore::CANCEL:
      advance(std::move(batch), pb::Batch::CANCELLING);
      break;
    case pb::Chore::COLLECT:
      on_collected(batch, result, now);
      break;
    default:
      on_discarded(done, batch, now);
  }
}

void chore_board::on_discarded(const chore_out& done, const pb::Batch& batch, instant now) {
  if (done.is_conclusive) {
    forget(batch);
  } else {
    watches_[done.token].due = now + time_to_look_again(batch);
  }
}

void chore_board::on_collected(const pb::Batch& batch, pb::ChoreResult& result, instant now) {
  if (result.queue_limit() != 0) {
    on_queue_full(batch, result.queue_limit(), now);
    return;
  }
  pb::Parked answered;
  for (const auto& [id, lot] : state().lots()) {
    if (lot.batch() == batch.token() && answered.lots_size() < result.lots_size()) {
      pb::Lot& ready = *answered.add_lots() = lot;
      ready.set_hash(result.lots(answered.replaced_size()).hash());
      ready.set_is_ready(true);
      answered.add_replaced(id);
    }
  }
  book(result.bill());
  recorder_.record([&](pb::Record& out) { *out.mutable_parked() = std::move(answered); });
  advance(batch, pb::Batch::SPENT);
  if (!result.error().empty()) {
    recorder_.stop(pb::HALT,
                   fmt::format("provider-error: {}: {}", name_of(batch), to_valid_utf8(result.error())),
                   advise("batch-failed"));
  }
}

void chore_board::on_absent(const chore_out& done, const pb::Batch& batch, instant now) {
  if (done.kind == pb::Chore::DISCARD) {
    on_discarded(done, batch, now);
  } else if (done.kind == pb::Chore::FIND && done.is_conclusive) {
    advance(batch, pb::Batch::SPENT);
    watches_[done.token].due = now;
  } else if (done.kind == pb::Chore::FIND) {
    watches_[done.token].due = now + time_to_look_again(batch);
  } else if (now >= std::chrono::milliseconds{batch.created_ms()} +
                        std::min(time_to_show, 3 * poll_interval(batch))) {
    give_up(batch, "batch-lost: the provider no longer has " + name_of(batch));
  }
}

void chore_board::on_failure(const chore_out& done, const pb::Batch& batch, const pb::ChoreResult& result,
                             instant now) {
  const bool is_turned_away = done.kind == pb::Chore::CREATE && result.status() != pb::ChoreResult::UNKNOWN;
  if (is_turned_away && result.queue_limit() != 0) {
    on_queue_full(batch, result.queue_limit(), now);
    return;
  }
  if (is_turned_away) {
    advance(batch, pb::Batch::PLANNED);
  }
  watch& known = watches_[done.token];
  failing_since_ = failing_since_.value_or(now);
  known.due = now + std::min<duration>(poll_interval(batch), 500ms * (1 << std::min(known.failures++, 10)));
  const std::string error = fmt::format("{}: {}", name_of(batch), to_valid_utf8(result.error()));
  const bool is_lasting = result.status() == pb::ChoreResult::LASTING;
  const pb::Limits& limits = recorder_.head().limits();
  const duration patience = recorder_.head().has_stop() ? patience_at_a_stop
                            : limits.has_patience_ms()  ? std::chrono::milliseconds{limits.patience_ms()}
                                                        : default_patience;
  if (done.kind == pb::Chore::DISCARD) {
    if (is_lasting || known.failures >= tries_to_discard) {
      failing_since_.reset();
      recorder_.then(notice{
          fmt::format("files named for {} may be left at the provider: {}", token_text(batch), error), true});
      forget(batch);
    }
  } else if (is_lasting || now >= *failing_since_ + patience) {
    give_up(batch, "provider-error: " + error);
  } else if (known.failures == 1) {
    recorder_.then(notice{error + "; trying again", true});
  }
}

std::int64_t chore_board::queued_beside(const pb::Batch& batch) const {
  std::int64_t tokens = 0;
  for (const auto& [token, other] : state().batches()) {
    const bool is_queued =
        token != batch.token() && is_open(other) && other.target().model() == batch.target().model();
    tokens += is_queued ? other.quote().likely_input_tokens() : 0;
  }
  return tokens;
}

/// A limit below zero is one that the provider does not state.
void chore_board::on_queue_full(pb::Batch batch, std::int64_t stated_limit, instant now) {
  queue_refusal refusal{.stated = std::max<std::int64_t>(0, stated_limit),
                        .assumed = state().queue_limit(batch.target().model()),
                        .refused = batch.quote().likely_input_tokens()};
  refusal.queued = queued_beside(batch);
  // The batch that filled the queue may have been collected before this refusal is read.
  if (batch.quote().calls() == 1 && refusal.queued == 0 && !watches_[batch.token()].had_company) {
    recorder_.stop(pb::HALT, "provider-error: the provider's queue has no room for a batch of one line",
                   advise("batch-failed"));
  }
  queue_full_until_ = now + poll_interval(batch);
  watches_[batch.token()].due = now;
  batch.set_stage(pb::Batch::SPENT);
  recorder_.then(notice{"the provider's queue is full, so smaller batches will follow one another"});
  recorder_.record([&](pb::Record& out) {
    pb::QueueLimit& limit = *out.mutable_batched()->mutable_queue_limit();
    limit.set_model(batch.target().model());
    limit.set_tokens(queue_limit_after(refusal));
    *out.mutable_batched()->mutable_batch() = std::move(batch);
  });
}

/// A batch that was never made is cleared away. Any other is lost until the next `resume`.
void chore_board::give_up(pb::Batch batch, const std::string& error) {
  if (recorder_.head().has_stop()) {
    recorder_.then(notice{error, true});
  }
  const bool was_made = state().batches().at(batch.token()).stage() != pb::Batch::PLANNED;
  recorder_.stop(pb::HALT, error, was_made ? advise("batch-lost") : advise("batch-failed"));
  watches_.erase(batch.token());
  advance(std::move(batch), was_made ? pb::Batch::LOST : pb::Batch::SPENT);
}

void chore_board::advance(pb::Batch batch, pb::Batch::Stage stage) {
  batch.set_stage(stage);
  recorder_.record([&](pb::Record& out) { *out.mutable_batched()->mutable_batch() = std::move(batch); });
}

void chore_board::forget(const pb::Batch& batch) {
  watches_.erase(batch.token());
  recorder_.record([&](pb::Record& out) {
    *out.mutable_batched()->mutable_batch() = batch;
    out.mutable_batched()->set_is_gone(true);
  });
}

void chore_board::book(const pb::Session& bill) {
  const ledger::account* before = recorder_.state().money().find(batch_account);
  pb::Session totals = before != nullptr ? before->session : pb::Session{};
  totals.set_id(batch_account);
  totals.set_gone(true);
  add_usage(*totals.mutable_billed(), bill.billed());
  add_usage(*totals.mutable_unconfirmed(), bill.unconfirmed());
  raise_excesses(*totals.mutable_excesses(), bill.excesses());
  recorder_.record([&](pb::Record& out) { *out.mutable_accounted()->mutable_session() = std::move(totals); });
}

}  // namespace mkfan::supervising
