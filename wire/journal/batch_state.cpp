#include "wire/journal/batch_state.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace mkfan {

batch_state::batch_state(pb::Snapshot& saved) : last_lot_{saved.last_lot()} {
  for (pb::Lot& lot : *saved.mutable_lots()) {
    add(std::move(lot));
  }
  for (const pb::Batch& batch : saved.batches()) {
    batches_.emplace(batch.token(), batch);
  }
  for (const pb::QueueLimit& limit : saved.queue_limits()) {
    queue_limits_.emplace(limit.model(), limit.tokens());
  }
}

void batch_state::save(pb::Snapshot& out) const {
  out.set_last_lot(last_lot_);
  for (const auto& [id, lot] : lots_) {
    *out.add_lots() = lot;
  }
  for (const auto& [token, batch] : batches_) {
    *out.add_batches() = batch;
  }
  for (const auto& [model, tokens] : queue_limits_) {
    pb::QueueLimit& limit = *out.add_queue_limits();
    limit.set_model(model);
    limit.set_tokens(tokens);
  }
}

std::optional<std::int64_t> batch_state::queue_limit(const std::string& model) const {
  const auto found = queue_limits_.find(model);
  return found != queue_limits_.end() ? std::optional{found->second} : std::nullopt;
}

cost batch_state::reserved() const {
  cost sum;
  for (const auto& [token, batch] : batches_) {
    sum = batch.stage() != pb::Batch::SPENT ? sum + cost_of(batch.quote()) : sum;
  }
  return sum;
}

bool batch_state::has_open_batch() const {
  return std::ranges::any_of(batches_, [](const auto& each) {
    return is_open(each.second) || each.second.stage() == pb::Batch::LOST;
  });
}

bool batch_state::has_questions() const {
  return std::ranges::any_of(lots_, [](const auto& each) { return each.second.asks(); });
}

bool batch_state::has_calls() const {
  return std::ranges::any_of(lots_, [](const auto& each) { return !each.second.asks(); });
}

void batch_state::add(pb::Lot lot) {
  const std::uint64_t id = lot.id();
  last_lot_ = std::max(last_lot_, id);
  lots_.insert_or_assign(id, std::move(lot));
}

pb::Lot batch_state::take(std::uint64_t lot) {
  auto taken = lots_.extract(lot);
  return taken ? std::move(taken.mapped()) : throw malformed{"a record names a lot that is not parked"};
}

void batch_state::apply(pb::Batched change) {
  const std::uint64_t token = change.batch().token();
  for (const std::uint64_t id : change.lots()) {
    pb::Lot lot = take(id);
    lot.set_batch(token);
    add(std::move(lot));
  }
  if (change.has_queue_limit()) {
    queue_limits_[change.queue_limit().model()] = change.queue_limit().tokens();
  }
  if (change.batch().stage() == pb::Batch::SPENT) {
    release_lots(token);
  }
  if (change.is_gone()) {
    batches_.erase(token);
  } else {
    batches_[token] = std::move(*change.mutable_batch());
  }
}

void batch_state::resume(bool writes_off_lost) {
  queue_limits_.clear();
  for (auto& [id, lot] : lots_) {
    lot.set_is_ready(!lot.asks());
  }
  for (auto& [token, batch] : batches_) {
    if (batch.stage() == pb::Batch::PLANNED) {
      batch.set_stage(pb::Batch::SPENT);
      release_lots(token);
    } else if (batch.stage() == pb::Batch::LOST) {
      batch.set_stage(writes_off_lost      ? pb::Batch::WRITTEN_OFF
                      : batch.id().empty() ? pb::Batch::CREATING
                                           : pb::Batch::OPEN);
    }
  }
}

void batch_state::release_lots(std::uint64_t token) {
  for (auto& [id, lot] : lots_) {
    if (lot.batch() == token) {
      lot.clear_batch();
    }
  }
}

bool is_open(const pb::Batch& batch) {
  return batch.stage() == pb::Batch::CREATING || batch.stage() == pb::Batch::OPEN ||
         batch.stage() == pb::Batch::CANCELLING;
}

std::string token_text(const pb::Batch& batch) {
  return fmt::format("{:016x}", batch.token());
}

instant end_of_batches(const pb::Limits& limits) {
  constexpr std::int64_t latest_ms = to_ms(never);
  const std::int64_t until = limits.batches_until_ms();
  return until > 0 && until < latest_ms ? std::chrono::milliseconds{until} : never;
}

bool is_batching(const pb::Limits& limits, instant now) {
  return limits.batch() && now < end_of_batches(limits);
}

}  // namespace mkfan
