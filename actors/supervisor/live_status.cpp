#include "actors/supervisor/live_status.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/human.hpp"

namespace mkfan::supervising {
namespace {

constexpr std::size_t slowest_shown = 5;

std::optional<pb::Wait> wait_for_batches(const batch_state& state) {
  std::uint64_t open = 0;
  pb::Wait wait;
  for (const auto& [token, batch] : state.batches()) {
    if (is_open(batch)) {
      wait.set_since_ms(open++ == 0 ? batch.created_ms() : std::min(wait.since_ms(), batch.created_ms()));
    }
  }
  wait.set_cause("waiting for " + counted(open, "batch", "batches") + ", which can take a day");
  return open > 0 ? std::optional{wait} : std::nullopt;
}

pb::Wait wait_for_pace(const pb::Limits& limits) {
  std::vector<std::string> rates;
  for (const auto& [rate, what] : {std::pair{limits.rpm(), "requests"}, std::pair{limits.tpm(), "tokens"}}) {
    if (rate > 0) {
      rates.push_back(fmt::format("{:.10g} {}", rate, what));
    }
  }
  pb::Wait wait;
  wait.set_cause(fmt::format("keeping to the run's limit of {} a minute", fmt::join(rates, " and ")));
  wait.set_is_steady(true);
  return wait;
}

/// The run waits if all of its busy workers do. `causes` gets those that stop any of them.
std::optional<pb::Wait> wait_of_workers(const session_table& workers,
                                        const std::map<std::uint64_t, std::uint64_t>& running_by_session,
                                        std::set<std::string>& causes) {
  std::optional<pb::Wait> worst;
  bool any_goes_on = false;
  for (const auto& [session, running] : running_by_session) {
    const pb::Wait& own = workers.members().at(session).wait;
    if (own.cause().empty()) {
      any_goes_on = any_goes_on || running > 0;
      continue;
    }
    if (!worst || (worst->is_steady() && !own.is_steady())) {
      worst = own;
    }
    if (!own.is_steady()) {
      causes.insert(own.cause());
    }
  }
  return any_goes_on ? std::nullopt : worst;
}

/// Sets the one wait that says most, and leaves the others that matter in `notes`.
void add_wait(pb::LiveStatus& status, std::optional<pb::Wait> wait, const run_state& state,
              const admission& permits, instant now, std::set<std::string>& notes) {
  if (std::optional<pb::Wait> batches = wait_for_batches(state.batching())) {
    notes.insert(batches->cause());
    wait = wait && !wait->is_steady() ? wait : batches;
  }
  if (!wait && permits.waits_for_pace()) {
    wait = wait_for_pace(state.head().limits());
  }
  if (!wait) {
    return;
  }
  if (const pb::LiveStatus& before = state.head().live_status(); wait->since_ms() == 0) {
    const bool goes_on = before.has_wait() && before.wait().is_steady() == wait->is_steady();
    wait->set_since_ms(goes_on ? before.wait().since_ms() : to_ms(now));
  }
  notes.erase(wait->cause());
  *status.mutable_wait() = *std::move(wait);
}

}  // namespace

pb::LiveStatus take_live_status(const run_state& state, const dispatcher& tasks, const session_table& workers,
                                const admission& permits, instant now) {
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
    worker.set_node(member.node);
    worker.set_running(running_by_session[session]);
    if (!member.note.empty()) {
      notes.insert(member.note);
    }
  }
  for (const auto& [name, reason] : workers.refusals()) {
    notes.insert(fmt::format("worker {} declines the run: {}", name, reason));
  }
  if (permits.waits_for_cap()) {
    notes.insert(
        "the cost cap limits how many calls run at once, because each reserves its whole `max_tokens`; a "
        "lower `max_tokens` in the provider's params lets more run");
  }
  add_wait(live_status, wait_of_workers(workers, running_by_session, notes), state, permits, now, notes);
  live_status.mutable_notes()->Assign(notes.begin(), notes.end());
  return live_status;
}

}  // namespace mkfan::supervising
