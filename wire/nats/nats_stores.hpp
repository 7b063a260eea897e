#pragma once

#include "wire/nats/nats.hpp"

namespace mkfan {

/// The three stores on JetStream, without a transport. They share one connection.
[[nodiscard]] port_set open_nats_stores(const nats_options& options);

}  // namespace mkfan
