#pragma once

#include <unordered_map>
#include <unordered_set>

#include "actors/supervisor/backlog.hpp"
#include "actors/supervisor/shelver.hpp"

namespace mkfan::supervising {

/// Knows which session holds which task, hands tasks out, and records what comes back.
///
/// The first result wins: a report counts only if it comes from the task's holder and continues the history
/// that the journal has. Anything else is revoked, so execution is at least once and a deposit exactly once.
class dispatcher {
public:
  enum class activity {
    running,  ///< It counts against the run's concurrency.
    waiting,  ///< For a group of its own.
    woken,    ///< That group has closed, and the holder does not know yet.
  };
  struct holding {
    std::uint64_t session = 0;
    activity doing = activity::running;
    instant since{0};
  };

  explicit dispatcher(recorder& records);
  dispatcher(const dispatcher&) = delete;
  dispatcher& operator=(const dispatcher&) = delete;

  /// Lets a returning session keep a task. False if it must give the task up.
  [[nodiscard]] bool adopt(std::uint64_t session, const pb::TaskId& task, instant now);
  /// False if the report does not count, and the session must give the task up.
  [[nodiscard]] bool accept(std::uint64_t session, pb::Report report);
  /// Takes the task from its holder without handing it out again. False if the session is not that.
  /// `ordinal` is the number of answers that the holder thinks the task has.
  [[nodiscard]] bool withdraw(std::uint64_t session, task_key task,
                              std::optional<std::uint64_t> ordinal = {});
  /// Keeps a withdrawn task from starting, until it is parked.
  void set_aside(task_key task) { aside_.insert(task); }
  void on_parked(task_key task);
  /// Lets the task start again. One that is held, set aside or parked stays so: a worker that rejoins may
  /// have taken it on since it was withdrawn. `has_followed` is as in an Assignment.
  void put_back(task_key task, bool has_followed = false);
  /// Takes back all that the session holds. `lost` counts against each task that was running.
  void release_all(std::uint64_t session, bool lost);

  /// Adds up to `want` wakes and assignments. New tasks start only if `admit`.
  void fill(pb::Orders& orders, std::uint64_t session, std::size_t want, bool admit, instant now);
  [[nodiscard]] bool has_work();
  [[nodiscard]] bool has_wake_for(std::uint64_t session) const;

  /// Whether no task runs, and none will without some event from outside.
  [[nodiscard]] bool is_quiet();
  /// Whether the task is running, or will start by itself.
  [[nodiscard]] bool is_coming(task_key task) const;
  /// Whether so few tasks wait to start again that more may be woken.
  [[nodiscard]] bool has_room_to_wake() const { return backlog_.returned() < chunk_items; }

  void fetched(const std::string& hash, std::string_view bytes);
  /// Applies the seeds of a retry, and closes the groups that they complete.
  void apply_seeds();
  /// Moves finished rows to their shelves and back, and closes the group that this completes.
  void shelve();

  /// Whether the top machine has an outcome, and the run has not ended yet.
  [[nodiscard]] bool is_complete() const;
  void end_run();

  [[nodiscard]] bool is_held_by(task_key task, std::uint64_t session) const;
  [[nodiscard]] const std::unordered_map<task_key, holding>& held() const { return held_; }
  [[nodiscard]] std::size_t running() const { return running_; }

private:
  void hold(task_key task, std::uint64_t session, activity doing, instant now);
  void change(task_key task, holding& held, activity doing);
  void note_holder(task_key task, std::uint64_t session, bool adds_a_loss = false);
  [[nodiscard]] std::vector<task_key> noted_as_held(const std::function<bool(std::uint64_t)>& by) const;
  void drop_hold(task_key task);
  void take_back(task_key task);
  void open(task_key parent, pb::Report& report);
  void close_if_complete(const open_group& group);
  void check_failures(const open_group& group);
  void check_early_failures(const open_group& group);
  void hold_back_if_crowded();
  [[nodiscard]] bool has_room() const;
  [[nodiscard]] std::optional<backlog::entry> next_task();

  recorder& recorder_;
  backlog backlog_;
  shelver shelves_{recorder_};
  std::unordered_map<task_key, holding> held_;
  std::unordered_set<task_key> aside_;
  std::unordered_set<task_key> followed_;  ///< Of those that wait to start again.
  std::size_t running_ = 0;
  std::set<std::pair<std::uint64_t, task_key>> woken_;  ///< By session.
  std::optional<task_key> running_alone_;
};

}  // namespace mkfan::supervising
