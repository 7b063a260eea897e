#include "actors/supervisor/batch_planner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actors/supervisor/admission.hpp"
#include "base/hash.hpp"

namespace mkfan::supervising {
namespace {

/// At some providers, a batch whose creation had no answer is found only once it has ended.
constexpr duration longest_wait_for_a_search = std::chrono::minutes{10};
/// A live call shows in seconds which fields a model refuses, where a batch can take a day. With this many
/// calls, it adds at most 1% to their bill.
constexpr std::uint64_t calls_worth_a_trial = 100;

bool is_same(const pb::BatchTarget& a, const pb::BatchTarget& b) {
  return a.provider() == b.provider() && a.model() == b.model();
}

pb::Quote sum_of(pb::Quote sum, const pb::Quote& more) {
  add_quote(sum, more);
  return sum;
}

}  // namespace

/// One batch is made at a time, so that what the provider says to it can shape the next.
void batch_planner::plan(lull quiet, instant now) {
  const bool is_busy = std::ranges::any_of(state().batches(), [&](const auto& each) {
    const pb::Batch& batch = each.second;
    const bool is_new = now < std::chrono::milliseconds{batch.created_ms()} + longest_wait_for_a_search;
    return !is_open(batch) || (batch.stage() == pb::Batch::CREATING && is_new);
  });
  for (const waiting_lots& each : is_busy ? std::vector<waiting_lots>{} : waiting()) {
    if (plan_for(each, quiet, now)) {
      return;
    }
  }
}

std::vector<batch_planner::waiting_lots> batch_planner::waiting() const {
  std::vector<waiting_lots> by_target;
  for (const auto& [id, lot] : state().lots()) {
    const pb::BatchTarget& target = lot.target();
    auto same =
        std::ranges::find_if(by_target, [&](const auto& each) { return is_same(each.target, target); });
    waiting_lots& peers = same != by_target.end() ? *same : by_target.emplace_back(waiting_lots{target});
    if (lot.batch() != 0) {
      peers.queued_tokens += lot.quote().likely_input_tokens();
    } else if (!lot.is_ready() && !lot.asks()) {
      peers.target = target;
      peers.lots.push_back(&lot);
      add_quote(peers.sum, lot.quote());
    }
  }
  std::erase_if(by_target, [](const waiting_lots& each) { return each.lots.empty(); });
  return by_target;
}

bool batch_planner::plan_for(const waiting_lots& waiting, lull quiet, instant now) {
  const batch_budget budget{recorder_.state(), waiting.target.model()};
  const bool fills_a_batch = waiting.sum.calls() >= waiting.target.most_lines() ||
                             waiting.sum.bytes() >= waiting.target.most_bytes();
  // Under a cap, the rounds are counted before the first is paid for.
  if (quiet == lull::none && (budget.is_capped() || !fills_a_batch)) {
    return false;
  }
  const bool is_untried =
      !tried_.contains(waiting.target.model()) && waiting.sum.calls() >= calls_worth_a_trial;
  if (budget.is_blind() || (is_untried && quiet != lull::pause)) {
    if (quiet == lull::complete) {
      send_one_live(*waiting.lots.front());
    }
    return quiet == lull::complete;
  }
  // Room in the queue is let grow, or each batch that ends would be followed by a smaller one.
  const std::int64_t worthwhile = std::min(waiting.sum.likely_input_tokens(),
                                           state().queue_limit(waiting.target.model()).value_or(0) / 4);
  return !is_barred_by_cap(waiting, budget, quiet) && has_queue_room(waiting, worthwhile) &&
         cut(waiting, budget, now);
}

bool batch_planner::is_barred_by_cap(const waiting_lots& waiting, const batch_budget& budget, lull quiet) {
  if (budget.covers(waiting.sum)) {
    return false;
  }
  const bool is_final = quiet == lull::complete && state().batches().empty();
  if (budget.is_too_low_for(waiting.sum)) {
    if (is_final) {
      stop_at_cap(recorder_, cost_of(budget.reservation(waiting.sum)));
    }
    return true;
  }
  const bool is_in_a_hurry = end_of_batches(recorder_.head().limits()) != never;
  if (const auto hint =
          is_final && !is_in_a_hurry ? budget.objection_to_rounds(waiting.sum, rounds_) : std::nullopt) {
    recorder_.stop(pb::HALT, "too-many-rounds", *hint);
    return true;
  }
  return quiet != lull::complete;
}

bool batch_planner::has_queue_room(const waiting_lots& waiting, std::int64_t tokens) const {
  const std::optional<std::int64_t> limit = state().queue_limit(waiting.target.model());
  return !limit || waiting.queued_tokens + tokens <= *limit;
}

bool batch_planner::cut(const waiting_lots& waiting, const batch_budget& budget, instant now) {
  const auto fits = [&](const pb::Quote& calls) {
    return calls.calls() <= waiting.target.most_lines() && calls.bytes() <= waiting.target.most_bytes() &&
           (has_queue_room(waiting, calls.likely_input_tokens()) ||
            (calls.calls() == 1 && waiting.queued_tokens == 0)) &&
           budget.covers(calls);
  };
  pb::Batched made;
  pb::Quote taken;
  auto next = waiting.lots.begin();
  for (; next != waiting.lots.end() && fits(sum_of(taken, (*next)->quote())); ++next) {
    add_quote(taken, (*next)->quote());
    made.add_lots((*next)->id());
  }
  if (next != waiting.lots.end()) {
    const pb::LotContent* content = lots_.content_of(**next);
    if (content == nullptr) {
      return true;
    }
    int count = 0;
    for (; count < content->tasks_size() && fits(sum_of(taken, content->tasks(count).quote())); ++count) {
      add_quote(taken, content->tasks(count).quote());
    }
    if (count > 0) {
      made.add_lots(lots_.split(**next, count, false).id());
    } else if (made.lots().empty()) {
      if (state().batches().empty()) {  // No batch will ever take that call.
        send_one_live(**next);
      }
      return true;
    }
  }
  rounds_ += state().batches().empty() && !budget.covers(waiting.sum) ? 1 : 0;
  const pb::Head& head = recorder_.head();
  pb::Batch& batch = *made.mutable_batch();
  batch.set_token(
      checksum(fmt::format("{} {} {}", head.epoch(), made.lots(0), now.count()), head.manifest().uid()) | 1U);
  *batch.mutable_target() = waiting.target;
  *batch.mutable_quote() = budget.reservation(taken);
  batch.set_created_ms(to_ms(now));
  recorder_.record([&](pb::Record& out) { *out.mutable_batched() = std::move(made); });
  return true;
}

void batch_planner::send_one_live(const pb::Lot& lot) {
  if (lots_.content_of(lot) != nullptr) {
    tried_.insert(lot.target().model());
    lots_.split(lot, 1, true);
  }
}

}  // namespace mkfan::supervising
