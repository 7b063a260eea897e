#pragma once

#include "client/estimate/estimate.hpp"

namespace mkfan {

/// Turns calls into tokens, dollars and seconds, at one end of what can be expected of a provider.
class tariff {
public:
  tariff(const estimate_request& asked, bound end) : asked_{asked}, end_{end} {}

  [[nodiscard]] bound end() const { return end_; }
  [[nodiscard]] std::int64_t reply_tokens(const model_call& call) const;
  [[nodiscard]] std::size_t reply_bytes(const model_call& call) const;

  /// One call like `call`, whose two messages take `prompt_bytes`. A model with no price is free.
  [[nodiscard]] demand of_call(const model_call& call, double prompt_bytes) const;
  /// `total`, done by branches that run side by side, the slowest of which takes `slowest` seconds.
  [[nodiscard]] demand in_parallel(demand total, double slowest) const;

private:
  const estimate_request& asked_;
  bound end_;
};

}  // namespace mkfan
