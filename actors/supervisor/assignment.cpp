#include "actors/supervisor/assignment.hpp"

#include "runtime/schedule/batch_queue.hpp"
#include "wire/journal/seeding.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan::supervising {

pb::GroupPlan plan_of(const pb::Group& group) {
  pb::GroupPlan plan;
  plan.set_group(group.id());
  plan.set_path(group.path());
  *plan.mutable_plan() = group.plan();
  return plan;
}

pb::Assignment& add_assignment(pb::Orders& orders, const backlog::entry& task, const pb::Limits& limits,
                               instant now) {
  const pb::Group& header = task.group->header();
  if (orders.plans().empty() || orders.plans().rbegin()->group() != header.id()) {
    *orders.add_plans() = plan_of(header);
  }
  pb::Assignment& assignment = *orders.add_assignments();
  set_key(assignment, task.key());
  assignment.set_item(*task.item);
  assignment.set_fresh(header.fresh());
  assignment.set_batches(is_batching(limits, now) && (works_on_rows(header) || header.in_branch()));
  assignment.set_packs(limits.pack() > 1 && works_on_rows(header) && !header.items().empty());
  if (const pb::Started* past = task.group->find_started(task.index)) {
    *assignment.mutable_history() = past->history();
    *assignment.mutable_spares() = past->spares();
    if (past->has_pack()) {
      *assignment.mutable_pack() = past->pack();
    }
    assignment.set_fresh(header.fresh() || past->fresh());
    assignment.set_goes_live(past->goes_live() || past->failed_lines() >= most_failed_lines);
    assignment.set_packs(assignment.packs() && may_join_a_pack(*past));
  }
  return assignment;
}

}  // namespace mkfan::supervising
