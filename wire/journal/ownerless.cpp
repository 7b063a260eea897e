#include "wire/journal/ownerless.hpp"

#include <thread>

#include "base/os/clock.hpp"
#include "wire/journal/control.hpp"
#include "wire/journal/registry.hpp"

namespace mkfan {
namespace {

constexpr int append_attempts = 5;

}  // namespace

bool append_ownerless(journal& journals, stored_run& run, std::vector<pb::Record> records) {
  pb::Entry made;
  bool ended = run.state.head().ended();
  for (pb::Record& record : records) {
    ended = record.has_ended() || (ended && !record.has_resumed());
    *made.add_records() = std::move(record);
  }
  set_header(made, {.time = clock_now(),
                    .epoch = run.state.head().epoch(),
                    .ended = ended,
                    .snapshot_at = run.snapshot_at,
                    .running_ms = run.running_ms});
  const std::string entry = made.SerializeAsString();
  for (int attempt = 1;; ++attempt) {
    try {
      if (!journals.append(run.id, run.last + 1, entry)) {
        return false;
      }
      apply_entry(run, std::move(made), entry.size());
      return true;
    } catch (const store_unavailable&) {
      if (attempt == append_attempts) {
        throw;
      }
      std::this_thread::sleep_for(std::chrono::seconds{1});
    }
  }
}

void settle_inbox(const port_set& ports, stored_run& run) {
  for (const registry::control_request& each : registry::controls(*ports.keys)) {
    if (each.run != run.id) {
      continue;
    }
    // A run that has gone on since has a new owner, for whom the request may be meant.
    if (ports.journals->last(run.id) != run.last) {
      return;
    }
    std::vector<pb::Record> records = control_records(each.control, run.state.head(), recorded_by::heir);
    if (!records.empty() && !append_ownerless(*ports.journals, run, std::move(records))) {
      return;
    }
    ports.keys->erase(each.key);
  }
}

}  // namespace mkfan
