#pragma once

#include "client/options/run_options.hpp"
#include "wire/proto/journal.pb.h"

/// A request's options as the journal keeps them.
namespace mkfan {

/// Lays those that were given over a run's earlier options. Paths become absolute.
void apply_output_options(const output_options& given, pb::Options& stored);
void apply_options(const run_options& given, pb::Options& stored);

[[nodiscard]] pb::Limits encode_limits(const run_limits& given);
/// The limits that the supervisor enforces. Under `compat`, the token cap is the language's own budget
/// instead.
[[nodiscard]] pb::Limits limits_of(const run_options& given, const pb::Options& stored);

}  // namespace mkfan
