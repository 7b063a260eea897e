#include "actors/worker/clerk.hpp"

#include "runtime/schedule/batch_queue.hpp"

namespace mkfan::working {

void clerk::on_orders(pb::Orders& orders) {
  is_appointed_ = orders.is_clerk();
  if (!orders.has_chore()) {
    return;
  }
  if (orders.chore().kind() == pb::Chore::CREATE && context_.now > link_.asked_at() + time_to_create) {
    pb::ChoreResult& declined = *link_.next().mutable_chore_result();
    declined.set_id(orders.chore().id());
    declined.set_status(pb::ChoreResult::PASSING);
    declined.set_error("the permission to create it came too late to be safe");
    return;
  }
  next_ = std::move(*orders.mutable_chore());
  start_next();
}

void clerk::on_done(pb::ChoreResult result) {
  if (result.id() != doing_) {
    return;  // It is an earlier session's.
  }
  doing_ = 0;
  *link_.next().mutable_chore_result() = std::move(result);
  start_next();
}

void clerk::start_next() {
  if (next_ && !is_busy()) {
    do_chore effect = blank_;
    effect.chore = *std::exchange(next_, std::nullopt);
    doing_ = effect.chore.id();
    context_.effects.emplace_back(std::move(effect));
  }
}

}  // namespace mkfan::working
