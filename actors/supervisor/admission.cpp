#include "actors/supervisor/admission.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace mkfan::supervising {
namespace {

constexpr std::size_t longest_useful_queue = 64;

bool same_totals(const pb::Session& a, const pb::Session& b) {
  return a.gone() == b.gone() && a.remnants_size() == b.remnants_size() &&
         a.billed().replies() == b.billed().replies() && a.billed().nano_usd() == b.billed().nano_usd() &&
         a.billed().saved().cache() == b.billed().saved().cache() &&
         cost_of(a.billed()).tokens == cost_of(b.billed()).tokens &&
         cost_of(a.unconfirmed()).tokens == cost_of(b.unconfirmed()).tokens;
}

}  // namespace

void stop_at_cap(recorder& records, cost wanted) {
  const cost_cap cap = cap_of(records.head().limits());
  const ledger& money = records.state().money();
  const bool by_tokens = cap.tokens && money.committed().tokens + wanted.tokens >= *cap.tokens;
  const cost unknown = money.unconfirmed();
  advice hint = by_tokens ? advise("token-cap") : advise("cost-cap");
  if (unknown.tokens > 0) {
    const double usd = static_cast<double>(unknown.nano_usd) / nanos_per_usd;
    hint = by_tokens ? advise("token-cap-unconfirmed", {{"tokens", unknown.tokens}})
                     : advise("cost-cap-unconfirmed", {{"usd", fmt::format("{:.4f}", usd)}});
  }
  records.stop(records.head().options().rules().suspend_on_budget() ? pb::SUSPENDED : pb::HALT,
               "cost-exhausted", hint);
}

void admission::settle(const pb::Sync& sync) {
  const ledger::account* before = recorder_.state().money().find(sync.session().id());
  pb::Accounted change;
  *change.mutable_session() = sync.session();
  change.mutable_session()->clear_permits();
  // A goodbye comes after the last call has completed, but may cross a grant that will never be used.
  if (before != nullptr && (sync.has_joining() || sync.session().gone())) {
    const std::set<std::uint64_t> open{sync.joining().permits().begin(), sync.joining().permits().end()};
    for (const auto& [id, worst] : before->permits) {
      if (!open.contains(id)) {
        change.add_settled(id);
      }
    }
  }
  if (before != nullptr && !sync.has_joining()) {
    auto& expected = clients_[sync.session().id()].expected_tokens;
    std::int64_t surprise =
        cost_of(sync.session().billed()).tokens - cost_of(before->session.billed()).tokens;
    for (const std::uint64_t id : sync.settled()) {
      if (const auto guess = expected.extract(id)) {
        surprise -= guess.mapped();
      }
      if (before->permits.contains(id)) {
        change.add_settled(id);
      }
    }
    tokens_.correct(static_cast<double>(surprise));
  }
  if (before == nullptr || !change.settled().empty() || !same_totals(before->session, change.session())) {
    recorder_.record([&](pb::Record& out) { *out.mutable_accounted() = std::move(change); });
  }
}

void admission::ask(std::uint64_t session, pb::Ask wanted) {
  if (!wanted.has_intent()) {
    queue_.emplace_back(session, std::move(wanted));
    return;
  }
  recorder_.record([&](pb::Record& out) { out.set_allocated_intended(wanted.release_intent()); });
  clients_[session].granted.push_back(wanted.permit().id());
}

void admission::on_reports(instant now) {
  constexpr duration quiet_time = std::chrono::seconds{1};
  if (const pb::Limits& limits = recorder_.head().limits(); limits.pack() > 1 || limits.batch()) {
    stays_until_ = now + quiet_time;
  }
}

void admission::forget(std::uint64_t session) {
  std::erase_if(queue_, [&](const auto& waiting) { return waiting.first == session; });
  clients_.erase(session);
}

void admission::write_off(std::uint64_t session) {
  forget(session);
  recorder_.record([&](pb::Record& out) {
    pb::Session& lost = *out.mutable_accounted()->mutable_session() =
        recorder_.state().money().find(session)->session;
    lost.set_gone(true);
  });
}

void admission::grant(instant now) {
  const pb::Head& head = recorder_.head();
  requests_.set_rate(head.limits().rpm() / 60, now);
  tokens_.set_rate(head.limits().tpm() / 60, now);
  if (head.has_stop()) {
    queue_.clear();
  }
  const cost_cap cap = cap_of(head.limits());
  cost committed = recorder_.state().money().committed();
  const excess_list& excesses = recorder_.state().money().excesses();
  std::map<std::uint64_t, google::protobuf::RepeatedPtrField<pb::Permit>> reserved;
  for (; !queue_.empty() && cap.has_room(committed) && !waits_to_go_alone(!reserved.empty()) &&
         std::max(requests_.ready_at(), tokens_.ready_at()) <= now;
       queue_.pop_front()) {
    auto& [session, wanted] = queue_.front();
    requests_.take(1, now);
    tokens_.take(static_cast<double>(wanted.expected_tokens()), now);
    clients_[session].granted.push_back(wanted.permit().id());
    clients_[session].expected_tokens.emplace(wanted.permit().id(), wanted.expected_tokens());
    if (cap.tokens || cap.nano_usd) {
      const cost worst = cost_of(wanted.permit()) + find_excess(excesses, wanted.model()).value_or(cost{});
      wanted.mutable_permit()->set_tokens(worst.tokens);
      wanted.mutable_permit()->set_nano_usd(worst.nano_usd);
      committed = committed + worst;
      reserved[session].AddAllocated(wanted.release_permit());
    }
  }
  for (auto& [session, permits] : reserved) {
    reserve(session, std::move(permits));
  }
  if (waits_for_cap() && recorder_.state().money().live_permits() == 0 && now >= stays_until_ &&
      recorder_.state().batching().reserved().tokens == 0) {
    stop_at_cap(recorder_);
  }
}

/// Until a model has billed a call, its worst case is a guess, and so only one call rests on it.
bool admission::waits_to_go_alone(bool has_just_granted) const {
  const cost_cap cap = cap_of(recorder_.head().limits());
  const ledger& money = recorder_.state().money();
  return (cap.tokens || cap.nano_usd) && !find_excess(money.excesses(), queue_.front().second.model()) &&
         (has_just_granted || money.live_permits() > 0);
}

void admission::reserve(std::uint64_t session, google::protobuf::RepeatedPtrField<pb::Permit> permits) {
  recorder_.record([&](pb::Record& out) {
    pb::Session& holder = *out.mutable_accounted()->mutable_session() =
        recorder_.state().money().find(session)->session;
    *holder.mutable_permits() = std::move(permits);
  });
}

bool admission::has_grants_for(std::uint64_t session) const {
  const auto found = clients_.find(session);
  return found != clients_.end() && !found->second.granted.empty();
}

void admission::collect(std::uint64_t session, pb::Orders& orders) {
  if (has_grants_for(session)) {
    const std::vector<std::uint64_t> granted = std::exchange(clients_[session].granted, {});
    orders.mutable_permits()->Assign(granted.begin(), granted.end());
  }
}

instant admission::next_wake() const {
  return queue_.empty() || !has_room() || waits_to_go_alone(false)
             ? never
             : std::max(requests_.ready_at(), tokens_.ready_at());
}

bool admission::is_backed_up() const {
  return queue_.size() >= longest_useful_queue;
}

bool admission::has_room() const {
  return cap_of(recorder_.head().limits()).has_room(recorder_.state().money().committed());
}

}  // namespace mkfan::supervising
