#pragma once

#include "client/estimate/estimate.hpp"

namespace mkfan {

/// The calls that are made for the other rows at the same point, and that a saving may join this one with.
struct company {
  bool in_fan_out = false;
  double calls = 1;                ///< Of that kind in the run, this one among them.
  std::size_t packable = 1;        ///< The rows that could share its call.
  std::size_t system_bytes = 0;    ///< These three are parts of its prompt.
  std::size_t shared_bytes = 0;    ///< What its user message begins with, as theirs do,
  std::size_t unfenced_bytes = 0;  ///< and how much of that comes before any nonce.
};

/// Turns calls into tokens, dollars and seconds, at one end of what can be expected of a provider.
class tariff {
public:
  tariff(const estimate_request& asked, bound end) : asked_{asked}, end_{end} {}

  [[nodiscard]] bound end() const { return end_; }
  [[nodiscard]] std::int64_t reply_tokens(const model_call& call) const;
  [[nodiscard]] std::size_t reply_bytes(const model_call& call) const;
  /// Whether the provider's prompt cache takes a beginning of that length.
  [[nodiscard]] bool caches(const model_call& call, double bytes) const;

  /// One call like `call`, whose two messages take `prompt_bytes`, or its share of a pack. A model with no
  /// price is free.
  [[nodiscard]] demand of_call(const model_call& call, double prompt_bytes, const company& among) const;
  /// `total`, done by branches that run side by side, the slowest of which takes `slowest` seconds.
  [[nodiscard]] demand in_parallel(demand total, double slowest) const;

private:
  [[nodiscard]] bool is_batched(const provider_config& provider, const company& among) const;
  /// `read` and `written` are parts of the input.
  [[nodiscard]] double usd_of(const model_call& call, const demand& tokens, double read,
                              double written) const;

  const estimate_request& asked_;
  bound end_;
};

/// What a pack adds to the system message, and to each row's prompt.
inline constexpr double pack_instruction_bytes = 450;
inline constexpr double pack_frame_bytes = 12;

}  // namespace mkfan
