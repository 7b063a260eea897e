#pragma once

#include <vector>

#include "base/time.hpp"
#include "runtime/schedule/cost.hpp"

namespace mkfan {

/// USD per million tokens.
struct token_price {
  double input = 0;
  double output = 0;
  double cached_input = input;
  double cache_write = input;

  [[nodiscard]] cost of(token_usage usage) const;
  /// The same, with each prompt token taken to be of the dearest class.
  [[nodiscard]] cost most_for(token_usage usage) const;
};

/// A price for all the tokens of some calls: those with long prompts, at peak hours, or from some day on.
struct price_rule {
  token_price price;
  std::int64_t above = 0;  ///< Input tokens.
  instant since{0};
  duration daily_from{0};  ///< In UTC. The span may pass midnight.
  duration daily_until = std::chrono::days{1};
  bool on_weekdays_only = false;
};

struct model_price {
  token_price usual;
  std::vector<price_rule> rules;  ///< The last that applies takes the place of `usual`.

  [[nodiscard]] const token_price& at(std::int64_t input_tokens, instant when) const;
  /// The most of each class, at any time, for a prompt of up to that length.
  [[nodiscard]] token_price dearest(std::int64_t input_tokens) const;
};

}  // namespace mkfan
