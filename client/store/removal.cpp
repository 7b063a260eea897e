#include "client/store/removal.hpp"

#include "wire/proto/journal.pb.h"

namespace mkfan {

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

}  // namespace mkfan
