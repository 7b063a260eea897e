#pragma once

#include "client/inspect/run_reader.hpp"

namespace mkfan {

/// Tells a run's journal as events: `{event, time, …}`, as docs/watching.md lists them.
class event_feed {
public:
  using listener = std::function<void(const value& event)>;

  /// It tells what follows `from`; for the whole run, pass one that has only an id.
  event_feed(std::shared_ptr<journal> journals, stored_run from)
      : journals_{std::move(journals)}, run_{std::move(from)} {}

  [[nodiscard]] position last() const { return run_.last; }
  /// Tells the next few entries, none past `until`. The store is not held while `hear` runs, so a listener
  /// may stall. A branch's `output` may hold chunked lists. @pre `last() < until`
  void read_on(position until, const listener& hear);

private:
  std::shared_ptr<journal> journals_;
  stored_run run_;
};

/// `snapshot_document` as an event.
[[nodiscard]] value_map snapshot_event(run_reader& reader, bool live);

}  // namespace mkfan
