#pragma once

#include "client/launch/backends.hpp"
#include "client/options/run_options.hpp"

/// A saving that was asked for must not pass in silence for one that is made.
namespace mkfan {

/// `limits` are the run's, with what is `given`.
/// @throws input_error for a deadline with no batches, and for batches at a provider that takes none.
void check_batching(const run_options& given, const pb::Limits& limits, const pb::Pin& pin,
                    const warning_sink& warn);

/// Warns when no state has rows that can be packed.
void check_packing(const program& code, const warning_sink& warn);

}  // namespace mkfan
