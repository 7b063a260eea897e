#pragma once

#include "actors/node/node_context.hpp"
#include "actors/worker/effects.hpp"

namespace mkfan {

class worker_actor;

/// One running branch, sub-machine or top machine. It interprets, fetches what it reads, and tells its
/// worker each step. Once its branch has ended it can be given another, because ending an actor wakes CAF's
/// clock thread, which costs more than interpreting a row. It ends when the worker lets go of it.
class branch_actor final : public actor {
public:
  struct supplied {
    std::string hash;
    content_fetcher::result content;
  };

  branch_actor(node_context& context, address<worker_actor> worker)
      : context_{context}, worker_{std::move(worker)} {}

  void handle(working::start_branch message);
  void handle(const working::resume_branch& message);
  void handle(supplied message);

private:
  void advance();

  node_context& context_;
  address<worker_actor> worker_;
  working::job_id job_;
  std::optional<working::branch> branch_;
};

}  // namespace mkfan
