#include "client/store/run_status.hpp"

#include "client/inspect/branch_document.hpp"
#include "client/inspect/task_fields.hpp"
#include "client/store/roster.hpp"

namespace mkfan {

absentees absentees_of(const run_store& store) {
  absentees absent;
  if (store.is_cluster()) {
    const std::vector<worker_status> workers = store.enrolled().read(store);
    for (const worker_status& each : workers) {
      if (each.lost) {
        absent.lost_nodes.insert(each.node);
      }
    }
    absent.is_everyone = absent.lost_nodes.size() == workers.size();
  }
  return absent;
}

value_map status_document(const run_store& store, run_reader& reader) {
  return status_document(store, reader, store.is_live(reader));
}

value_map status_document(const run_store& store, run_reader& reader, bool live) {
  return snapshot_document(reader, live, live ? absentees_of(store) : absentees{});
}

value_map top_document(const run_store& store, run_reader& reader) {
  const run_standing standing = standing_of(reader, store.is_live(reader));
  value_map document = branch_document(reader, "");
  document.set("status", standing.name());
  document.set("error", unless_empty(standing.error));
  document.set("hint", unless_empty(standing.hint));
  return document;
}

void report_removed(const std::string& run) {
  throw store_error{"run '" + run + "' has been removed"};
}

bool refresh_live(const run_store& store, run_reader& reader) {
  if (!reader.refresh()) {
    report_removed(reader.id());
  }
  return store.is_live(reader);
}

event_feed events_of(const run_store& store, const run_reader& reader, bool from_start) {
  return {store.ports().journals, from_start ? stored_run{.id = reader.id()} : reader.run()};
}

}  // namespace mkfan
