#include "client/store/workers.hpp"

#include "base/text.hpp"
#include "client/inspect/summary.hpp"
#include "client/store/roster.hpp"

namespace mkfan {

worker_status status_in(const pb::Presence& presence) {
  return {.name = to_valid_utf8(presence.name()),
          .slots = presence.slots(),
          .busy = presence.busy(),
          .done = presence.done(),
          .runs = {presence.runs().begin(), presence.runs().end()},
          .draining = presence.draining(),
          .node = presence.node()};
}

std::vector<worker_status> list_workers(const run_store& store) {
  std::vector<worker_status> workers;
  if (store.is_cluster()) {
    std::ranges::transform(store.workers(), std::back_inserter(workers), status_in);
  }
  return workers;
}

std::vector<worker_status> list_workers_and_lost(const run_store& store) {
  std::vector<worker_status> workers = list_workers(store);
  if (store.is_cluster()) {
    // One that has only just fallen silent stays in the list, until it is known to be lost.
    for (worker_status& each : store.enrolled().read(store)) {
      if (each.seen_ms != 0 && std::ranges::find(workers, each.node, &worker_status::node) == workers.end()) {
        workers.push_back(std::move(each));
      }
    }
    std::ranges::stable_sort(workers, {},
                             [](const worker_status& each) { return std::tie(each.lost, each.name); });
  }
  return workers;
}

value_list workers_document(const std::vector<worker_status>& workers) {
  value_list described;
  for (const worker_status& each : workers) {
    value_map fields{{"name", each.name},
                     {"slots", each.slots},
                     {"busy", each.busy},
                     {"done", each.done},
                     {"runs", value_list{each.runs.begin(), each.runs.end()}},
                     {"draining", each.draining}};
    if (each.lost) {
      fields.set("lost", true);
      fields.set("seen", iso_time(each.seen_ms));
    }
    described.emplace_back(std::move(fields));
  }
  return described;
}

}  // namespace mkfan
