#pragma once

#include "client/estimate/tariff.hpp"
#include "runtime/interpreter/execution.hpp"

/// What one execution of a generative state or one verdict takes, with the calls that stand-ins cannot bring
/// about.
namespace mkfan {

/// The length of its user message.
[[nodiscard]] double user_bytes(const model_request& request);

/// `request` was rendered without the state's schema, which no stand-in would satisfy. This adds the
/// schema's text, and at the high end every repair.
[[nodiscard]] demand call_demand(const tariff& rates, const state_site& site, const model_request& request,
                                 const company& among);

/// The same for a `request` that shows the start of what the run would fold. The levels are
/// counted and not run, since a million stand-ins of the greatest length would take minutes to cut up.
[[nodiscard]] demand fold_demand(const tariff& rates, const state_site& site, const model_request& request,
                                 const skipped_fold& fold, bool in_fan_out);

}  // namespace mkfan
