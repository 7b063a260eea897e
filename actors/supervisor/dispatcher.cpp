#include "actors/supervisor/dispatcher.hpp"

#include <fmt/format.h>

#include "actors/supervisor/assignment.hpp"
#include "actors/supervisor/sealer.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan::supervising {
namespace {

/// After this many, a task runs with no other beside it, which shows whether it is the cause.
constexpr std::uint32_t losses_before_running_alone = 5;
constexpr std::size_t most_order_bytes = 4U << 20;
/// Under batches every branch would open its group before any closes, and an open group takes memory.
constexpr std::size_t most_groups_in_a_round = 20'000;

std::string shown_name(const backlog::entry& task) {
  const std::string name = branch_name(task.group->header(), task.index);
  return name.empty() ? "the top machine" : name;
}

std::uint32_t losses_of(const backlog::entry& task) {
  const pb::Started* past = task.group->find_started(task.index);
  return past != nullptr ? past->losses() : 0;
}

pb::Group closed_copy(const open_group& group) {
  pb::Group closed = group.header();
  closed.clear_seeds();
  closed.clear_seed_items();
  return closed;
}

}  // namespace

dispatcher::dispatcher(recorder& records)
    : recorder_{records}, backlog_{records, [this](task_key task) {
                                     return held_.contains(task) || aside_.contains(task);
                                   }} {
  for (const auto& [id, group] : recorder_.state().groups()) {
    backlog_.add_group(group);
    check_failures(group);
  }
  const auto has_died = [&](std::uint64_t session) {
    const ledger::account* holder = recorder_.state().money().find(session);
    return holder == nullptr || holder->session.gone();
  };
  for (const task_key task : noted_as_held(has_died)) {
    note_holder(task, 0, true);
  }
}

bool dispatcher::adopt(std::uint64_t session, const pb::TaskId& task, instant now) {
  const open_group* group = recorder_.state().find(task.group());
  if (group == nullptr || !group->is_unfinished(task.index()) || group->is_parked(task.index()) ||
      (task.index() >= group->startable() && !is_pack(task.index())) || held_.contains(key_of(task)) ||
      aside_.contains(key_of(task)) || group->ordinal(task.index()) != task.ordinal()) {
    return false;
  }
  hold(key_of(task), session, group->child_of(task.index()) == 0 ? activity::running : activity::waiting,
       now);
  return true;
}

bool dispatcher::accept(std::uint64_t session, pb::Report report) {
  const task_key task = key_of(report.advanced());
  if (!is_held_by(task, session)) {
    return false;
  }
  const open_group& group = *recorder_.state().find(task.group);
  if (report.released()) {
    const pb::Started* past = group.find_started(task.index);
    if (past != nullptr && !past->intent().empty()) {
      recorder_.record([&](pb::Record& out) { set_key(*out.mutable_intended(), task); });
    }
    take_back(task);
    return true;
  }
  const bool has_answer = report.advanced().has_answer();
  const bool finishes = report.advanced().has_outcome();
  const bool waits = group.child_of(task.index) != 0;
  if (report.ordinal() != group.ordinal(task.index) || report.advanced().answer().has_group() ||
      (waits && (has_answer || finishes)) || (is_pack(task.index) && (finishes || report.has_opens()))) {
    take_back(task);
    return false;
  }
  if (has_answer || finishes) {
    recorder_.record([&](pb::Record& out) { out.set_allocated_advanced(report.release_advanced()); });
  }
  if (finishes) {
    drop_hold(task);
    seal_around(recorder_, group, task.index);
    if (task.index < early_branches) {
      check_early_failures(group);
      backlog_.restock(group);
    }
    check_failures(group);
    close_if_complete(group);
  } else if (report.has_opens() && !waits) {
    open(task, report);
    const bool may_take_long =
        recorder_.head().limits().batch() ||
        (report.opens().in_branch() && recorder_.head().options().rules().asks_in_branches());
    if (may_take_long && held_.at(task).doing == activity::waiting) {
      drop_hold(task);  // The group may take a day.
      return false;
    }
  }
  return true;
}

bool dispatcher::withdraw(std::uint64_t session, task_key task, std::optional<std::uint64_t> ordinal) {
  if (!is_held_by(task, session)) {
    return false;
  }
  const open_group& group = *recorder_.state().find(task.group);
  if (group.child_of(task.index) != 0 || (ordinal && ordinal != group.ordinal(task.index))) {
    take_back(task);
    return false;
  }
  note_holder(task, 0);
  drop_hold(task);
  return true;
}

void dispatcher::on_parked(task_key task) {
  aside_.erase(task);
  if (task.index < early_branches) {
    for (const open_group* group = recorder_.state().find(task.group); group != nullptr;
         group = recorder_.state().find(group->header().parent_group())) {
      backlog_.restock(*group);  // A row that waits for a person settles the early verdict.
    }
  }
}

void dispatcher::fetched(const std::string& hash, std::string_view bytes) {
  backlog_.fetched(hash, bytes);
  shelves_.fetched(hash, bytes);
}

void dispatcher::shelve() {
  if (const open_group* refilled = shelves_.work()) {
    close_if_complete(*refilled);
  }
}

void dispatcher::put_back(task_key task, bool has_followed) {
  backlog_.put_back(task);
  if (has_followed) {
    followed_.insert(task);
  }
}

void dispatcher::open(task_key parent, pb::Report& report) {
  const open_group& above = *recorder_.state().find(parent.group);
  const pb::Started* past = above.find_started(parent.index);
  const std::string parent_name = branch_name(above.header(), parent.index);
  const std::uint64_t id = recorder_.head().last_group() + 1;
  const pb::Group& asked = report.opens();
  pb::Group opened;
  opened.set_id(id);
  opened.set_parent_group(parent.group);
  opened.set_parent_index(parent.index);
  opened.set_kind(asked.kind());
  opened.set_edition(asked.edition());
  opened.set_label(asked.label());
  opened.set_path(parent_name.empty() ? asked.label() : parent_name + "/" + asked.label());
  opened.set_depth(above.header().depth() + 1);
  opened.set_in_branch(asked.in_branch());
  opened.set_width(asked.width());
  opened.set_steps(asked.steps());
  *opened.mutable_plan() = asked.plan();
  *opened.mutable_items() = asked.items();
  opened.set_fresh(above.header().fresh() || (past != nullptr && past->fresh()));
  if (past != nullptr) {
    add_seeds(*past, opened);
  }
  for (pb::Blob& blob : *report.mutable_blobs()) {
    recorder_.blobs().emplace(blob.hash(), std::move(*blob.mutable_content()));
  }
  recorder_.record([&](pb::Record& out) { *out.mutable_opened() = std::move(opened); });
  change(parent, held_.at(parent), activity::waiting);
  const open_group& group = *recorder_.state().find(id);
  backlog_.add_group(group);
  close_if_complete(group);
}

void dispatcher::close_if_complete(const open_group& group) {
  if (!group.is_complete()) {
    return;
  }
  backlog_.remove_group(group);
  if (group.header().parent_group() == 0) {
    return;
  }
  pb::Group closed = closed_copy(group);
  const task_key parent{closed.parent_group(), closed.parent_index()};
  recorder_.record([&](pb::Record& out) {
    set_key(*out.mutable_advanced(), parent);
    *out.mutable_advanced()->mutable_answer()->mutable_group() = std::move(closed);
  });
  if (const auto holder = held_.find(parent); holder != held_.end()) {
    change(parent, holder->second, activity::woken);
  } else {
    backlog_.put_back(parent);
  }
}

bool dispatcher::is_complete() const {
  const std::map<std::uint64_t, open_group>& groups = recorder_.state().groups();
  return groups.size() == 1 && groups.begin()->second.is_complete();
}

void dispatcher::end_run() {
  const open_group& root = recorder_.state().groups().begin()->second;
  backlog_.remove_group(root);
  pb::Group closed = closed_copy(root);
  // The machine's own end replaces a stop. Only a result outranks a cancel: a question or a halt does not.
  pb::Stop stop = recorder_.head().stop();
  const bool stays_cancelled = is_cancel(stop) && closed.has_first_failure();
  recorder_.record([&](pb::Record& out) { *out.mutable_ended()->mutable_root() = std::move(closed); });
  if (stays_cancelled) {
    recorder_.record([&](pb::Record& out) { *out.mutable_stopping() = std::move(stop); });
  }
}

void dispatcher::check_failures(const open_group& group) {
  if (exceeded_failure_limit(recorder_.state(), group, recorder_.head().limits())) {
    recorder_.stop(pb::HALT, "too-many-failures", advise("too-many-failures"));
  }
}

/// It is called as each of those branches ends, so it stops a run once.
void dispatcher::check_early_failures(const open_group& group) {
  const pb::Head& head = recorder_.head();
  const bool has_own_limit = head.limits().has_max_failures() || head.limits().has_max_failure_percent();
  if (group.header().early_failures() == early_branches && group.header().width() > early_branches &&
      decode_guards(head.options().rules()).has(guard::early_failure_halt) && !has_own_limit) {
    recorder_.stop(
        pb::HALT, "too-many-failures",
        advise("first-branches-failed", {{"count", early_branches}, {"state", group.header().path()}}));
  }
}

void dispatcher::apply_seeds() {
  for (const std::uint64_t id : backlog_.apply_seeds()) {
    const open_group& group = *recorder_.state().find(id);
    seal_all(recorder_, group);
    check_failures(group);
    close_if_complete(group);
  }
}

void dispatcher::release_all(std::uint64_t session, bool lost) {
  std::vector<task_key> tasks;
  for (const auto& [task, held] : held_) {
    if (held.session != session) {
      continue;
    }
    tasks.push_back(task);
    if (lost && held.doing == activity::running) {
      note_holder(task, 0, true);
    }
  }
  for (const task_key task : tasks) {
    take_back(task);
  }
  // These it held under an earlier supervisor.
  for (const task_key task : noted_as_held([&](std::uint64_t holder) { return holder == session; })) {
    note_holder(task, 0, lost);
  }
}

void dispatcher::note_holder(task_key task, std::uint64_t session, bool adds_a_loss) {
  const pb::Started* past = recorder_.state().find(task.group)->find_started(task.index);
  const pb::Started& known = past != nullptr ? *past : pb::Started::default_instance();
  if (adds_a_loss || (recorder_.head().has_lost_a_node() && known.holder() != session)) {
    recorder_.record([&](pb::Record& out) {
      set_key(*out.mutable_held(), task);
      out.mutable_held()->set_holder(session);
      out.mutable_held()->set_losses(known.losses() + (adds_a_loss ? 1 : 0));
    });
  }
}

std::vector<task_key> dispatcher::noted_as_held(const std::function<bool(std::uint64_t)>& by) const {
  std::vector<task_key> tasks;
  for (const auto& [id, group] : recorder_.state().groups()) {
    for (const auto& [index, past] : group.started()) {
      if (past.holder() != 0 && by(past.holder())) {
        tasks.push_back({id, index});
      }
    }
  }
  return tasks;
}

void dispatcher::fill(pb::Orders& orders, std::uint64_t session, std::size_t want, bool admit, instant now) {
  std::size_t bytes = 0;
  for (; want > 0 && bytes < most_order_bytes && has_wake_for(session); --want) {
    const task_key task = woken_.lower_bound({session, {}})->second;
    pb::Advanced& wake = *orders.add_wakes();
    set_key(wake, task);
    *wake.mutable_answer() =
        *recorder_.state().find(task.group)->find_started(task.index)->history().answers().rbegin();
    bytes += wake.ByteSizeLong();
    held_.at(task).since = now;
    change(task, held_.at(task), activity::running);
  }
  for (; admit && want > 0 && bytes < most_order_bytes; --want) {
    const std::optional<backlog::entry> task = next_task();
    if (!task) {
      break;
    }
    add_assignment(orders, *task, recorder_.head().limits(), now)
        .set_has_followed(followed_.erase(task->key()) != 0);
    backlog_.pop(*task);
    bytes += orders.assignments().rbegin()->ByteSizeLong();
    hold(task->key(), session, activity::running, now);
    if (losses_of(*task) == losses_before_running_alone) {
      running_alone_ = task->key();
    }
  }
}

bool dispatcher::has_work() {
  return next_task().has_value();
}

bool dispatcher::is_quiet() {
  hold_back_if_crowded();
  return running_ == 0 && woken_.empty() && !shelves_.is_fetching() && backlog_.is_drained();
}

bool dispatcher::is_coming(task_key task) const {
  const open_group& group = *recorder_.state().find(task.group);
  return held_.contains(task) || (group.is_unfinished(task.index) && !group.is_parked(task.index) &&
                                  !aside_.contains(task) && backlog_.is_ahead(task));
}

void dispatcher::hold_back_if_crowded() {
  backlog_.hold_back(recorder_.head().limits().batch() &&
                     recorder_.state().groups().size() > most_groups_in_a_round);
}

bool dispatcher::has_wake_for(std::uint64_t session) const {
  const auto first = woken_.lower_bound({session, {}});
  return first != woken_.end() && first->first == session && has_room();
}

bool dispatcher::has_room() const {
  const pb::Head& head = recorder_.head();
  return !head.has_stop() && !running_alone_ &&
         (!head.limits().has_concurrency() || running_ < head.limits().concurrency());
}

std::optional<backlog::entry> dispatcher::next_task() {
  hold_back_if_crowded();
  const std::optional<backlog::entry> task = has_room() ? backlog_.peek() : std::nullopt;
  if (!task) {
    return std::nullopt;
  }
  const pb::Started* past = task->group->find_started(task->index);
  if (past != nullptr && !past->intent().empty()) {
    recorder_.stop(pb::HALT, "outcome-unknown",
                   advise("outcome-unknown", {{"branch", shown_name(*task)}, {"tool", past->intent()}}));
    return std::nullopt;
  }
  const std::uint32_t losses = losses_of(*task);
  if (losses > losses_before_running_alone) {
    recorder_.stop(pb::HALT, "workers-lost: " + shown_name(*task),
                   advise("workers-lost", {{"count", losses}}));
    return std::nullopt;
  }
  return losses == losses_before_running_alone && running_ > 0 ? std::nullopt : task;
}

bool dispatcher::is_held_by(task_key task, std::uint64_t session) const {
  const auto found = held_.find(task);
  return found != held_.end() && found->second.session == session;
}

void dispatcher::hold(task_key task, std::uint64_t session, activity doing, instant now) {
  change(task, held_.emplace(task, holding{session, activity::waiting, now}).first->second, doing);
}

void dispatcher::change(task_key task, holding& held, activity doing) {
  if (held.doing == activity::running) {
    --running_;
  } else if (held.doing == activity::woken) {
    woken_.erase({held.session, task});
  }
  if (doing == activity::running) {
    ++running_;
    note_holder(task, held.session);
  } else if (doing == activity::woken) {
    woken_.emplace(held.session, task);
  }
  held.doing = doing;
  if (running_alone_ == task && doing != activity::running) {
    running_alone_.reset();
  }
}

void dispatcher::drop_hold(task_key task) {
  const auto found = held_.find(task);
  change(task, found->second, activity::waiting);
  held_.erase(found);
}

void dispatcher::take_back(task_key task) {
  note_holder(task, 0);
  drop_hold(task);
  backlog_.put_back(task);
}

}  // namespace mkfan::supervising
