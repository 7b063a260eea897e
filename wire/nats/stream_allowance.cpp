#include "wire/nats/stream_allowance.hpp"

#include <algorithm>

#include "wire/nats/stream.hpp"

namespace mkfan {

std::optional<stream_allowance> read_stream_allowance(const nats_options& options) {
  constexpr std::int64_t streams_of_a_run = 2;  // Its journal and its blobs.
  jetstream api{options};
  const std::int64_t replicas_of_keys = stream::of_keys(api).replicas();
  const account_limits account = api.account(options.replicas != 0   ? options.replicas
                                             : replicas_of_keys != 0 ? replicas_of_keys
                                                                     : stream::clustered_replicas);
  if (!account.max_streams) {
    return std::nullopt;
  }
  const std::int64_t spare = *account.max_streams - account.streams - (replicas_of_keys == 0 ? 1 : 0);
  return stream_allowance{account.streams, *account.max_streams,
                          std::max<std::int64_t>(spare, 0) / streams_of_a_run};
}

}  // namespace mkfan
