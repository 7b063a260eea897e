#pragma once

#include <cstdint>
#include <optional>

#include "wire/nats/nats.hpp"

namespace mkfan {

struct stream_allowance {
  std::int64_t used = 0;
  std::int64_t most = 0;
  std::int64_t room_for_runs = 0;  ///< If none of them spills, and there is no cache.
};

/// Nothing if the account may have any number of streams. Throws as `connect_nats` does.
[[nodiscard]] std::optional<stream_allowance> read_stream_allowance(const nats_options& options);

}  // namespace mkfan
