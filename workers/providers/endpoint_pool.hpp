#pragma once

#include <string>
#include <vector>

#include "workers/backend.hpp"

namespace mkfan {

struct pooled_endpoint {
  std::string name;  ///< For the log.
  std::shared_ptr<model_backend> backend;
};

/// Spreads calls over servers that have the same models, as `balancer` decides. The first has the batch API.
/// @pre Nothing else owns their backends.
[[nodiscard]] std::shared_ptr<model_backend> make_endpoint_pool(std::vector<pooled_endpoint> endpoints);

}  // namespace mkfan
