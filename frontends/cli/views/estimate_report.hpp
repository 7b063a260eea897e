#pragma once

#include "base/display.hpp"
#include "client/estimate/estimate.hpp"

namespace mkfan {

/// `{calls, input_tokens, output_tokens, cost_usd, seconds}`, each `{low, high}`, then `advice`,
/// `assumptions` and `warnings`. `cost_usd` and `advice` are null when a price is missing.
[[nodiscard]] value_map to_document(const estimate& quote);

/// A table of the ranges, then the assumptions. The warnings are the caller's to show.
[[nodiscard]] std::string render(const estimate& quote, palette paint);

}  // namespace mkfan
