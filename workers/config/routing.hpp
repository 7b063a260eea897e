#pragma once

#include <array>
#include <vector>

#include "workers/config/provider_config.hpp"

/// A run has one provider of its own, whose block may send a tier to another and name a fallback. A route is
/// one provider with the models that one block asks it for.
namespace mkfan {

struct runtime_config;

/// The routes that a call may take, by their place among the run's: the first, and then its fallbacks.
using route_chain = std::vector<std::size_t>;

struct route_table {
  /// In the order of `model_tier`.
  std::array<route_chain, 3> produce{{{0}, {0}, {0}}};
  std::array<route_chain, 3> judge = produce;

  [[nodiscard]] const route_chain& chain_for(const model_call& call) const {
    return (call.is_judge() ? judge : produce).at(static_cast<std::size_t>(call.tier));
  }
  /// Every chain, in a fixed order.
  [[nodiscard]] std::vector<route_chain> chains() const {
    return {produce[0], produce[1], produce[2], judge[0], judge[1], judge[2]};
  }
};

struct routing {
  /// One for each route, the run's own first. Each names only the models that it is asked for.
  std::vector<provider_config> providers = std::vector<provider_config>(1);
  route_table table;

  /// Where the call goes unless that provider is down.
  [[nodiscard]] const provider_config& provider_for(const model_call& call) const {
    return providers.at(table.chain_for(call).front());
  }
};

/// The routes of a run on the provider of that name; for an empty name, the active one.
/// @throws input_error as `find_provider` does, for any of them.
[[nodiscard]] routing find_routing(const runtime_config& config, const std::string& name = {});

/// For finding out early what opening their backends would.
/// @throws input_error when a provider that is called lacks its key, or the variable of a header.
void require_credentials(const runtime_config& config, const routing& routes);

}  // namespace mkfan
