#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/typed_actor.hpp>

#include "actors/node/node_context.hpp"
#include "actors/worker/effects.hpp"

namespace mkfan {

struct content_fetched {
  std::string hash;
  content_fetcher::result content;
};

/// A branch's answer to `start_branch` and to `resume_branch`.
struct branch_stepped {
  working::job_id job;
  working::branch_step step;
};

/// One running branch, sub-machine or top machine. It interprets, fetches what it reads, and tells its worker
/// each step. If it throws, it ends with `exit_cause::fault`.
///
/// Once its branch has ended it can be given another. Ending an actor wakes CAF's clock thread, so one for
/// each branch would add 6 to 8% to the CPU of a row.
using branch_actor = caf::typed_actor<
    // From the worker: replays a task's history, and goes on to its next step.
    caf::reacts_to<working::start_branch>,
    // From the worker: the answer to the last step.
    caf::reacts_to<working::resume_branch>,
    // From an I/O thread: the blob that the branch is waiting for.
    caf::reacts_to<content_fetched>>;

class branch_state {
public:
  using actor = branch_actor;
  using parent = caf::typed_actor<caf::reacts_to<branch_stepped>>;

  branch_state(actor::pointer self, node_context& context, parent worker)
      : self_{self}, context_{context}, worker_{std::move(worker)} {}

  [[nodiscard]] actor::behavior_type make_behavior();

private:
  void start(working::start_branch& order);
  void resume(const working::resume_branch& order);
  void supply(content_fetched& fetched);
  void advance();

  actor::pointer self_;
  node_context& context_;
  parent worker_;
  working::job_id job_;
  std::optional<working::branch> branch_;
};

}  // namespace mkfan

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::branch_stepped)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::content_fetched)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::working::resume_branch)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::working::start_branch)
