#include "wire/journal/workload.hpp"

#include <algorithm>

#include "wire/journal/tally.hpp"

namespace mkfan {
namespace {

workload sum_up(const run_state& run, const open_group& group, bool counts_own);

workload below(const run_state& run, const pb::Started& task) {
  const open_group* child = run.find(task.child());
  workload sum = child != nullptr ? sum_up(run, *child, child->header().kind() == pb::FAN_OUT) : workload{};
  for (const pb::Answer& answer : task.history().answers()) {
    sum.finished += answer.group().tally().branches();
  }
  return sum;
}

workload sum_up(const run_state& run, const open_group& group, bool counts_own) {
  const pb::Group& header = group.header();
  std::uint64_t unfinished = header.width() - group.finished_count();
  for (const auto& [first, end] : group.asking().runs()) {
    unfinished -= end - first;
  }
  const std::uint64_t below_finished =
      header.tally().branches() - (header.kind() == pb::FAN_OUT ? header.width() : 0);
  workload sum{below_finished + (counts_own ? group.finished_count() : 0),
               counts_own ? static_cast<double>(unfinished) : 0};

  std::uint64_t parents = 0;
  double opened = 0;
  for (const auto& [index, task] : group.started()) {
    const workload part = below(run, task);
    sum.finished += part.finished;
    sum.left += part.left;
    if (const double size = static_cast<double>(part.finished) + part.left; size > 0) {
      ++parents;
      opened += size;
    }
  }
  // A finished task shows all of its fan-outs, and a started one only those so far.
  const double usual = below_finished > 0
                           ? static_cast<double>(below_finished) / static_cast<double>(group.finished_count())
                           : opened / std::max(1.0, static_cast<double>(parents));
  sum.left += std::max(0.0, usual * static_cast<double>(parents) - opened) +
              usual * static_cast<double>(unfinished - std::min(unfinished, parents));
  return sum;
}

}  // namespace

const open_group* leading_group(const run_state& run) {
  for (const auto& [id, group] : run.groups()) {
    if (works_on_rows(group.header()) || group.header().kind() == pb::FOLD) {
      return &group;
    }
  }
  return nullptr;
}

workload workload_of(const run_state& run, const open_group& group) {
  return sum_up(run, group, true);
}

}  // namespace mkfan
