#include "actors/node/branch_actor.hpp"

#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>

namespace mkfan {

branch_actor::behavior_type branch_state::make_behavior() {
  return {
      [this](working::start_branch& order) { start(order); },
      [this](const working::resume_branch& order) { resume(order); },
      [this](content_fetched& fetched) { supply(fetched); },
  };
}

void branch_state::start(working::start_branch& order) {
  job_ = order.job;
  branch_.emplace(std::move(order.group), std::move(order.assignment), context_.content.cache());
  advance();
}

void branch_state::resume(const working::resume_branch& order) {
  branch_->give(*order.answer);
  advance();
}

/// A failure of the store halts the run. A fault in a read counts as a fault of the branch that asked for it.
void branch_state::supply(content_fetched& fetched) {
  if (fetched.content) {
    branch_->supply(fetched.hash, *std::move(fetched.content));
    advance();
    return;
  }
  const content_fetcher::failure& failed = fetched.content.error();
  if (failed.is_fault) {
    throw std::runtime_error{failed.what};
  }
  caf::anon_send(worker_, branch_stepped{job_, working::broken{.why = failed.what}});
}

void branch_state::advance() {
  auto next = branch_->advance();
  if (const auto* need = std::get_if<need_chunk>(&next)) {
    context_.content.fetch(branch_->run(), need->hash,
                           [self = actor{self_}, hash = need->hash](const content_fetcher::result& found) {
                             caf::anon_send(self, content_fetched{hash, found});
                           });
    return;
  }
  auto& step = std::get<working::branch_step>(next);
  if (working::is_last(step)) {
    branch_.reset();
  }
  caf::anon_send(worker_, branch_stepped{job_, std::move(step)});
}

}  // namespace mkfan
