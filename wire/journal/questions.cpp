#include "wire/journal/questions.hpp"

#include <set>

namespace mkfan {

bool is_waiting(const run_state& run, const open_group& group, std::uint64_t index) {
  const open_group* child = run.find(group.child_of(index));
  return group.is_asking(index) ||
         (child != nullptr && (!child->asking().runs().empty() || count_waiting(run, *child) > 0));
}

std::uint64_t count_waiting(const run_state& run, const open_group& group) {
  std::uint64_t count = 0;
  for (const auto& [first, end] : group.asking().runs()) {
    count += end - first;
  }
  for (const auto& [index, past] : group.started()) {
    count += past.child() != 0 && is_waiting(run, group, index) ? 1 : 0;
  }
  return count;
}

std::uint64_t count_waiting_rows(const run_state& run) {
  if (!run.batching().has_questions()) {
    return 0;
  }
  std::uint64_t count = 0;
  for (const auto& [id, group] : run.groups()) {
    count +=
        group.header().kind() == pb::FAN_OUT && !group.header().in_branch() ? count_waiting(run, group) : 0;
  }
  return count;
}

std::vector<pb::Record> answer_records(const pb::Control& control, const batch_state& state) {
  std::vector<pb::Record> records;
  std::set<std::uint64_t> replaced;
  std::uint64_t id = state.last_lot();
  for (const pb::Parked& answers : control.answers()) {
    const auto lot =
        answers.replaced_size() == 1 ? state.lots().find(answers.replaced(0)) : state.lots().end();
    if (lot == state.lots().end() || !lot->second.asks() || !replaced.insert(lot->first).second) {
      continue;
    }
    pb::Parked& change = *records.emplace_back().mutable_parked() = answers;
    for (pb::Lot& each : *change.mutable_lots()) {
      each.set_id(++id);
    }
  }
  return records;
}

}  // namespace mkfan
