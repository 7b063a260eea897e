#pragma once

#include <tl/expected.hpp>

#include "runtime/interpreter/program.hpp"
#include "wire/proto/journal.pb.h"
#include "workers/backend.hpp"
#include "workers/config/routing.hpp"

namespace mkfan {

/// One provider, with the models that a run asks it for.
struct route {
  provider_config provider;
  std::shared_ptr<model_backend> model;  ///< Null if it is asked for none.
};

/// How one worker makes the calls of one run.
struct run_backends {
  std::vector<route> routes = std::vector<route>(1);  ///< The run's own provider first.
  route_table table;
  key_set idempotent_tools;
  std::shared_ptr<tool_backend> tools;

  /// Where the call goes unless that provider is down.
  [[nodiscard]] const route& route_for(const model_call& call) const {
    return routes[table.chain_for(call).front()];
  }
};

/// The providers, tools and hooks of a node. They are its operator's: a run can only ask for them by name.
class backend_factory {
public:
  virtual ~backend_factory() = default;
  /// The run's backends, or why this node cannot serve such a run. It does not block.
  [[nodiscard]] virtual tl::expected<run_backends, std::string> accept(const pb::Needs& needs) = 0;
};

/// What must be the same on every worker of a run for its replies and its bill to be the same. The
/// catalogue's prices are no part of its `settings`, so that an upgrade turns no worker away.
[[nodiscard]] pb::Pin pin_of(const provider_config& provider);
/// The same for all its routes. With only one, it is that provider's.
[[nodiscard]] pb::Pin pin_of(const run_backends& backends);

}  // namespace mkfan
