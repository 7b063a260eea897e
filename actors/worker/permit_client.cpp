#include "actors/worker/permit_client.hpp"

#include "actors/worker/bill.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan::working {

void permit_client::set_limits(const pb::Limits& limits) {
  is_capped_ = limits.has_max_tokens() || limits.has_max_nano_usd();
  is_paced_ = limits.rpm() > 0 || limits.tpm() > 0;
}

bool permit_client::is_needed_for(const pending_call& call) const {
  return call.model() != nullptr ? is_capped_ || is_paced_ : call.unrepeatable_tool(backends_) != nullptr;
}

bool permit_client::lacks_reservation(const pending_call& call) const {
  return is_capped_ && call.model() != nullptr && !call.permit;
}

void permit_client::request(const pending_call& call) {
  pb::Ask& ask = *link_.next().add_asks();
  pb::Permit& permit = *ask.mutable_permit();
  permit.set_id(link_.new_permit_id());
  if (const model_call* model = call.model()) {
    const cost worst = bill::worst_cost(call.provider(), *model);
    permit.set_tokens(worst.tokens);
    permit.set_nano_usd(worst.nano_usd);
    ask.set_model(ledger_name(call.provider(), model_for(call.provider(), *model)));
    ask.set_expected_tokens(call.expected_tokens);
  } else {
    set_key(*ask.mutable_intent(), call.origin.task);
    ask.mutable_intent()->set_tool(*call.unrepeatable_tool(backends_));
  }
  requests_.emplace(permit.id(), open_request{call.job(), permit});
}

pending_call* permit_client::on_granted(std::uint64_t permit, call_table& calls) {
  auto granted = requests_.extract(permit);
  pending_call* call = granted ? find_call(calls, granted.mapped().job) : nullptr;
  if (call != nullptr) {
    call->permit = std::move(granted.mapped().permit);
  } else {
    link_.next().add_settled(permit);
  }
  return call;
}

void permit_client::settle(pending_call& call) {
  if (call.permit) {
    link_.next().add_settled(call.permit->id());
    call.permit.reset();
  }
}

std::vector<pending_call*> permit_client::withdraw_requests(call_table& calls) {
  link_.next().clear_asks();
  std::vector<pending_call*> waiting;
  for (const auto& [permit, open] : std::exchange(requests_, {})) {
    if (pending_call* call = find_call(calls, open.job)) {
      waiting.push_back(call);
    }
  }
  return waiting;
}

}  // namespace mkfan::working
