#include "wire/journal/ledger.hpp"

#include <algorithm>

#include "wire/journal/usage.hpp"

namespace mkfan {

cost cost_of(const pb::Usage& usage) {
  return {usage.input_tokens() + usage.output_tokens(), usage.nano_usd()};
}

cost cost_of(const pb::Permit& permit) {
  return {permit.tokens(), permit.nano_usd()};
}

void ledger::apply(pb::Accounted change) {
  pb::Session& next = *change.mutable_session();
  auto& [session, permits] = accounts_[next.id()];
  add_usage(billed_, next.billed());
  add_usage(billed_, session.billed(), -1);
  reserved_ = reserved_ + cost_of(next.unconfirmed()) - cost_of(session.unconfirmed());
  for (const std::uint64_t id : change.settled()) {
    if (const auto settled = permits.extract(id)) {
      reserved_ = reserved_ - settled.mapped();
    }
  }
  for (const pb::Permit& granted : next.permits()) {
    if (permits.emplace(granted.id(), cost_of(granted)).second) {
      reserved_ = reserved_ + cost_of(granted);
    }
  }
  for (int i = session.remnants_size(); i < next.remnants_size(); ++i) {
    add_remnant(next.remnants(i));
  }
  raise_excesses(excesses_, next.excesses());
  next.clear_permits();
  session = std::move(next);
}

void ledger::add_remnant(const pb::Remnant& found) {
  const auto known = std::find_if(remnants_.begin(), remnants_.end(), [&](const pb::Remnant& each) {
    return each.model() == found.model() && each.tokens() == found.tokens();
  });
  if (known == remnants_.end()) {
    *remnants_.Add() = found;
  } else {
    known->set_missed(known->missed() + found.missed());
  }
}

void ledger::lose(const std::string& node) {
  for (auto& [id, each] : accounts_) {
    if (node.empty() || each.session.node() == node) {
      each.session.set_gone(true);
    }
  }
}

void ledger::save(pb::Snapshot& out) const {
  for (const auto& [id, each] : accounts_) {
    pb::Session& saved = *out.add_sessions() = each.session;
    for (const auto& [permit_id, worst] : each.permits) {
      pb::Permit& permit = *saved.add_permits();
      permit.set_id(permit_id);
      permit.set_tokens(worst.tokens);
      permit.set_nano_usd(worst.nano_usd);
    }
  }
}

const ledger::account* ledger::find(std::uint64_t session) const {
  const auto found = accounts_.find(session);
  return found != accounts_.end() ? &found->second : nullptr;
}

cost ledger::unconfirmed() const {
  cost sum;
  for (const auto& [id, each] : accounts_) {
    sum = sum + cost_of(each.session.unconfirmed());
    for (const auto& [permit_id, worst] : each.permits) {
      sum = each.session.gone() ? sum + worst : sum;
    }
  }
  return sum;
}

std::size_t ledger::live_permits() const {
  std::size_t count = 0;
  for (const auto& [id, each] : accounts_) {
    count += each.session.gone() ? 0 : each.permits.size();
  }
  return count;
}

bool ledger::has_live_session() const {
  return std::any_of(accounts_.begin(), accounts_.end(),
                     [](const auto& entry) { return !entry.second.session.gone(); });
}

}  // namespace mkfan
