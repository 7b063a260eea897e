#include "client/store/workers.hpp"

#include "base/text.hpp"

namespace mkfan {

worker_status status_in(const pb::Presence& presence) {
  return {.name = to_valid_utf8(presence.name()),
          .slots = presence.slots(),
          .busy = presence.busy(),
          .done = presence.done(),
          .runs = {presence.runs().begin(), presence.runs().end()},
          .draining = presence.draining()};
}

std::vector<worker_status> list_workers(const run_store& store) {
  std::vector<worker_status> workers;
  if (store.is_cluster()) {
    std::ranges::transform(store.workers(), std::back_inserter(workers), status_in);
  }
  return workers;
}

value_list workers_document(const std::vector<worker_status>& workers) {
  value_list described;
  for (const worker_status& each : workers) {
    described.emplace_back(value_map{{"name", each.name},
                                     {"slots", each.slots},
                                     {"busy", each.busy},
                                     {"done", each.done},
                                     {"runs", value_list{each.runs.begin(), each.runs.end()}},
                                     {"draining", each.draining}});
  }
  return described;
}

}  // namespace mkfan
