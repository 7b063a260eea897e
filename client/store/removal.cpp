#include "client/store/removal.hpp"

#include "base/diagnostic.hpp"
#include "base/os/clock.hpp"
#include "client/store/listing.hpp"
#include "wire/proto/journal.pb.h"

namespace mkfan {
namespace {

/// Erases the cached replies that were recorded before `cutoff_ms`, in Unix time.
pruned_cache prune_cache(key_value& keys, std::int64_t cutoff_ms) {
  pruned_cache counts;
  keys.erase_if("cache", [&](std::string_view bytes, std::optional<std::int64_t> written_ms) {
    if (pb::Call reply;
        reply.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) && reply.started_ms() != 0) {
      written_ms = reply.started_ms();
    }
    const bool is_old = written_ms && *written_ms < cutoff_ms;
    counts.removed += is_old ? 1 : 0;
    counts.undated += written_ms ? 0 : 1;
    return is_old;
  });
  return counts;
}

/// They would go on, and be billed, with nobody to collect them.
void refuse_open_batches(const run_store& store, const std::string& run) try {
  if (const std::optional<run_reader> reader = store.find(run);
      reader && reader->state().batching().has_open_batch()) {
    throw input_error{{.code = "open-batches",
                       .message = "run '" + run + "' has open batches",
                       .remedy = advise("open-batches", {{"run", run}})}};
  }
} catch (const store_unavailable&) {
  throw;
} catch (const store_error&) {  // A run that cannot be read can still be removed.
  return;
}

}  // namespace

removal remove_stored(const run_store& store, const removal_request& request) {
  const std::vector<std::string> known = store.ids();
  for (const std::string& run : request.runs) {
    if (std::ranges::count(known, run) == 0) {
      static_cast<void>(store.open(run));  // Refuses it, with the nearest name.
    }
    if (!request.force) {
      refuse_open_batches(store, run);
    }
  }
  removal removed{{request.runs.begin(), request.runs.end()}};
  if (request.older_than) {
    const std::vector<std::string> old = runs_idle_for(store, *request.older_than);
    removed.runs.insert(old.begin(), old.end());
  }
  for (const std::string& run : removed.runs) {
    const bool is_forced = request.force && std::ranges::count(request.runs, run) != 0;
    is_forced ? store.discard(run) : store.remove(run);
  }
  const duration age = request.older_than.value_or(duration{0});
  if (request.cache && age == duration{0}) {
    store.ports().keys->erase_under("cache");
  } else if (request.cache) {
    removed.replies = prune_cache(*store.ports().keys, to_ms(clock_now() - age));
  }
  return removed;
}

}  // namespace mkfan
