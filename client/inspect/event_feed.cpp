#include "client/inspect/event_feed.hpp"

#include "client/inspect/summary.hpp"
#include "client/inspect/task_fields.hpp"
#include "runtime/interpreter/result_document.hpp"
#include "wire/codec/enums.hpp"

namespace mkfan {
namespace {

constexpr position entries_at_once = 16;

/// Tells one record, given the state before it.
class narrator {
public:
  narrator(const run_state& before, value time, const event_feed::listener& hear)
      : before_{before}, time_{std::move(time)}, hear_{hear} {}

  void tell(const pb::Record& record) const {
    if (record.has_advanced()) {
      tell_advance(record.advanced());
    } else if (record.has_opened() && record.opened().kind() != pb::TOP) {
      const pb::Group& group = record.opened();
      say("opened", {{"path", group.path()}, {"kind", kind_of_tasks(group)}, {"total", group.width()}});
    } else if (record.has_resumed()) {
      say(before_.head().has_manifest() ? "resumed" : "started", {});
    } else if (record.claimed().owner_died() && !before_.head().owner().empty()) {
      say("taken_over", {});
    } else if (record.has_tuned()) {
      pb::Limits limits = before_.head().limits();
      merge_limits(limits, record.tuned());
      say("tuned", {{"limits", limits_document(limits)}});
    } else if (record.has_stopping()) {
      say("stopping", {{"error", record.stopping().error()}});
    } else if (record.has_ended() && record.ended().has_root()) {
      tell_end(record.ended().root().first_failure().outcome());
    } else if (record.has_ended()) {
      tell_end(before_.head().stop());
    }
  }

private:
  void say(std::string_view name, const value_map& fields) const {
    value_map event{{"event", name}, {"time", time_}};
    for (const auto& [key, content] : fields) {
      event.set(key, content);
    }
    hear_(event);
  }

  template <class Ending>
  void tell_end(const Ending& ending) const {
    say("ended",
        {{"status", to_string(decode_enum(ending.status()))}, {"error", unless_empty(ending.error())}});
  }

  void tell_advance(const pb::Advanced& step) const {
    const open_group* group = before_.find(step.group());
    if (group == nullptr) {
      return;  // Applying the record reports the damage.
    }
    const value branch = branch_name(group->header(), step.index());
    if (step.answer().has_call()) {
      const pb::Call& call = step.answer().call();
      say("call", {{"branch", branch},
                   {"status", status_of_call(call)},
                   {"model", unless_empty(call.model())},
                   {"tokens", tokens_of(call).total()},
                   {"cached", call.cached()},
                   {"worker", call.worker()},
                   {"attempts", attempts_of(call)}});
    } else if (step.answer().has_group()) {
      const pb::Group& closed = step.answer().group();
      say("closed",
          {{"path", closed.path()}, {"total", closed.width()}, {"failures", closed.tally().failures()}});
    }
    if (step.has_outcome() && group->header().kind() != pb::TOP) {
      const pb::Outcome& ended = step.outcome();
      say("branch", {{"branch", branch},
                     {"status", status_of_task(ended)},
                     {"output", ended.status() == pb::DONE ? decode_value(ended.result()) : value{}},
                     {"error", unless_empty(ended.error())}});
    }
  }

  const run_state& before_;
  value time_;
  const event_feed::listener& hear_;
};

}  // namespace

void event_feed::read_on(position until, const listener& hear) {
  std::vector<pb::Entry> entries;
  journals_->read(
      run_.id, run_.last + 1, std::min(until, run_.last + entries_at_once),
      [&](position at, std::string_view bytes) { entries.push_back(decode_entry(run_.id, at, bytes)); });
  for (pb::Entry& entry : entries) {
    ++run_.last;
    const narrator telling{run_.state, time_to_the_ms(entry.time_ms()), hear};
    for (pb::Record& record : *entry.mutable_records()) {
      telling.tell(record);
      run_.state.apply(std::move(record), run_.last);
    }
  }
}

value_map snapshot_event(run_reader& reader, bool live) {
  value_map event{{"event", "snapshot"}, {"time", time_to_the_ms(reader.run().updated_ms)}};
  for (const auto& [key, content] : snapshot_document(reader, live)) {
    event.set(key, content);
  }
  return event;
}

}  // namespace mkfan
