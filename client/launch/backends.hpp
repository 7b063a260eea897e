#pragma once

#include "actors/node/configured_backends.hpp"
#include "client/store/run_store.hpp"

namespace mkfan {

/// Where a command's warnings go as they are found.
using warning_sink = std::function<void(const diagnostic&)>;

/// This computer's config and tools for a run with these options. In a cluster they serve only to tell
/// which tools are read-only.
[[nodiscard]] std::shared_ptr<configured_backends> load_backends(const pb::Options& options,
                                                                 const warning_sink& warn);

/// Settles what the run's calls go to. Alone, that is this computer's provider, which must be ready;
/// in a cluster it is each worker's own, so the flags that would widen it are dropped.
/// @throws input_error for a provider that is unknown, has no key, or lacks the prices that a cap needs.
void pin_provider(pb::Resumed& terms, configured_backends& backends, const run_store& store,
                  const warning_sink& warn);

/// A built-in tool that is not set up answers with an error, for the machine's gates to route on.
/// @throws input_error for a state that calls one and has no gate but `otherwise`: it would pass for done.
void require_tools_set_up(const program& code, const tool_host& tools);

/// Warns when this process cannot open a connection for each of `calls` in flight.
void check_descriptors(std::uint64_t calls, const warning_sink& warn);

/// @throws input_error when the limits have a cap in dollars, and the pinned provider has no prices.
void require_prices(const pb::Limits& limits, const pb::Pin& pin);

}  // namespace mkfan
