#pragma once

#include <algorithm>
#include <optional>

#include "runtime/schedule/cost.hpp"
#include "wire/proto/journal.pb.h"

/// Some models bill hidden reasoning or prompts. The largest such excess is added to each later reservation.
namespace mkfan {

using excess_list = google::protobuf::RepeatedPtrField<pb::Excess>;

/// Nothing until the model has billed a call.
[[nodiscard]] inline std::optional<cost> find_excess(const excess_list& list, const std::string& model) {
  const auto found =
      std::find_if(list.begin(), list.end(), [&](const auto& each) { return each.model() == model; });
  return found != list.end() ? std::optional{cost{found->tokens(), found->nano_usd()}} : std::nullopt;
}

inline void raise_excess(excess_list& list, const std::string& model, cost seen) {
  const auto found =
      std::find_if(list.begin(), list.end(), [&](const auto& each) { return each.model() == model; });
  pb::Excess& largest = found != list.end() ? *found : *list.Add();
  largest.set_model(model);
  largest.set_tokens(std::max(largest.tokens(), seen.tokens));
  largest.set_nano_usd(std::max(largest.nano_usd(), seen.nano_usd));
}

inline void raise_excesses(excess_list& list, const excess_list& seen) {
  for (const pb::Excess& each : seen) {
    raise_excess(list, each.model(), {each.tokens(), each.nano_usd()});
  }
}

}  // namespace mkfan
