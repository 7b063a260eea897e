#include "actors/supervisor/live_status.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/human.hpp"

namespace mkfan::supervising {
namespace {

constexpr std::size_t slowest_shown = 5;

}  // namespace

pb::LiveStatus take_live_status(const run_state& state, const dispatcher& tasks, const session_table& workers,
                                bool cap_limits_concurrency) {
  pb::LiveStatus live_status;
  live_status.set_running(tasks.running());
  live_status.set_expired_leases(workers.expired_leases());

  std::map<std::uint64_t, std::uint64_t> running_by_session;
  std::vector<std::pair<instant, task_key>> by_age;
  for (const auto& [task, held] : tasks.held()) {
    if (held.doing == dispatcher::activity::running) {
      ++running_by_session[held.session];
      by_age.emplace_back(held.since, task);
    }
  }
  const auto shown = by_age.begin() + static_cast<std::ptrdiff_t>(std::min(slowest_shown, by_age.size()));
  std::partial_sort(by_age.begin(), shown, by_age.end());
  by_age.erase(shown, by_age.end());
  for (const auto& [since, task] : by_age) {
    pb::LiveStatus::Task& slow = *live_status.add_slowest();
    slow.set_branch(branch_name(state.find(task.group)->header(), task.index));
    slow.set_worker(workers.members().at(tasks.held().at(task).session).name);
    slow.set_since_ms(to_ms(since));
  }

  std::set<std::string> notes;
  for (const auto& [session, member] : workers.members()) {
    if (member.status != session_table::member::standing::active) {
      continue;
    }
    pb::LiveStatus::Worker& worker = *live_status.add_workers();
    worker.set_name(member.name);
    worker.set_running(running_by_session[session]);
    if (!member.note.empty()) {
      notes.insert(member.note);
    }
  }
  for (const auto& [name, reason] : workers.refusals()) {
    notes.insert(fmt::format("worker {} declines the run: {}", name, reason));
  }
  if (const auto open = std::ranges::count_if(state.batching().batches(),
                                              [](const auto& each) { return is_open(each.second); });
      open > 0) {
    notes.insert("waiting for " + counted(static_cast<std::uint64_t>(open), "batch", "batches") +
                 ", which can take a day");
  }
  if (cap_limits_concurrency) {
    notes.insert(
        "the cost cap limits how many calls run at once, because each reserves its whole `max_tokens`; a "
        "lower `max_tokens` in the provider's params lets more run");
  }
  live_status.mutable_notes()->Assign(notes.begin(), notes.end());
  return live_status;
}

}  // namespace mkfan::supervising
