#include "actors/node/branch_actor.hpp"

#include "actors/node/worker_actor.hpp"

namespace mkfan {

void branch_actor::handle(working::start_branch message) {
  job_ = message.job;
  branch_.emplace(std::move(message.group), std::move(message.assignment), context_.content.cache());
  advance();
}

void branch_actor::handle(const working::resume_branch& message) {
  branch_->give(*message.answer);
  advance();
}

void branch_actor::handle(supplied message) {
  if (!message.content) {
    worker_.send(worker_actor::stepped{job_, working::broken{.why = message.content.error()}});
    return;
  }
  branch_->supply(message.hash, *std::move(message.content));
  advance();
}

void branch_actor::advance() {
  auto next = branch_->advance();
  if (const auto* need = std::get_if<need_chunk>(&next)) {
    context_.content.fetch(
        branch_->run(), need->hash,
        [self = address_of(this), hash = need->hash](const content_fetcher::result& found) {
          self.send(supplied{hash, found});
        });
    return;
  }
  auto& step = std::get<working::branch_step>(next);
  if (working::is_last(step)) {
    branch_.reset();
  }
  worker_.send(worker_actor::stepped{job_, std::move(step)});
}

}  // namespace mkfan
