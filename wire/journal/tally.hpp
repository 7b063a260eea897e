#pragma once

#include <string>
#include <string_view>

#include "wire/proto/journal.pb.h"

/// Counts are added up as tasks finish, so that no summary has to read a million rows.
namespace mkfan {

void add_tally(pb::Tally& sum, const pb::Tally& more);
/// Adds what one answer of a task contributes: a call's model, cuts and cache hit, or a whole group.
void add_answer(pb::Tally& sum, const pb::Answer& answer);
/// These two add only to the models, which stay sorted. A call that failed names none.
void add_model(pb::Tally& sum, const pb::Call& call);
void add_models(pb::Tally& sum, const pb::Tally& more);
/// Adds the cuts, the notes and the decision of a finished task.
void add_remarks(pb::Tally& sum, const pb::Outcome& ended);
/// Notes what a pack that has ended leaves to be asked for again, since that costs more than was planned.
void add_unpacking(pb::Tally& sum, const pb::Packed& ended);
void add_failure(pb::Tally& sum, const pb::Outcome& ended, const std::string& branch);

/// Whether the group's tasks are rows of a list: a fan-out's own, or those of a trial before it.
[[nodiscard]] inline bool works_on_rows(const pb::Group& group) {
  return group.kind() == pb::FAN_OUT || group.kind() == pb::TRIAL;
}

/// Whether a task of `group` that ended so is one of the run's failures.
[[nodiscard]] inline bool is_failure(const pb::Group& group, const pb::Outcome& ended) {
  return group.kind() == pb::FAN_OUT && ended.status() != pb::DONE && !ended.inherited();
}

/// An error without what differs from row to row, so that failures of one kind count together.
[[nodiscard]] std::string cause_of(std::string_view error);

}  // namespace mkfan
