#pragma once

#include "client/launch/backends.hpp"
#include "client/options/run_options.hpp"
#include "runtime/interpreter/plan.hpp"
#include "runtime/interpreter/program.hpp"
#include "workers/config/routing.hpp"

/// An agreement that would mean nothing, or save nothing, is refused before any call.
namespace mkfan {

struct agreement_offer {
  agreement_terms terms;
  std::size_t pack = 1;
  /// The cheap tier's price over the state's own, at its most favourable. Nothing if that is not known.
  std::optional<double> price_ratio;
};

/// Nothing if only a cluster's workers know them.
[[nodiscard]] std::optional<routing> known_routing(const runtime_config& config, const std::string& provider,
                                                   bool is_cluster);

/// Nothing if none is asked for. @throws input_error
[[nodiscard]] std::optional<agreement_offer> offer_agreement(
    const run_options& given, const program& code, const std::string& top,
    const std::function<std::optional<routing>()>& routes, const warning_sink& warn);

/// Judges by the list too, if the run starts with it. @throws input_error
void require_a_saving(const agreement_offer& offer, const program& code, const plan& start,
                      chunk_source& chunks, const warning_sink& warn);

/// @throws input_error if a run that has begun is given other terms.
void require_same_agreement(const run_options& given, const run_rules& stored);

}  // namespace mkfan
