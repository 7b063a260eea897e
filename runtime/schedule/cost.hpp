#pragma once

#include <cstdint>
#include <optional>

#include "runtime/interpreter/calls.hpp"

namespace mkfan {

/// Money is counted in billionths of a dollar, so that sums are exact in any order.
struct cost {
  std::int64_t tokens = 0;
  std::int64_t nano_usd = 0;

  friend cost operator+(cost a, cost b) { return {a.tokens + b.tokens, a.nano_usd + b.nano_usd}; }
  friend cost operator-(cost a, cost b) { return {a.tokens - b.tokens, a.nano_usd - b.nano_usd}; }
};

inline constexpr double nanos_per_usd = 1e9;
/// For text that no provider has counted.
inline constexpr std::int64_t likely_bytes_per_token = 4;

/// What the dearest documented model bills for a picture: GPT-4o mini, by its tiles of 512 pixels.
[[nodiscard]] std::int64_t worst_tokens(const picture& shown);
/// What most models bill: a token for each square of 28 pixels, after they have shrunk a large picture.
[[nodiscard]] std::int64_t likely_tokens(const picture& shown);

/// The most that a call should be billed: no token is shorter than a byte, and the reply has a cap. `params`
/// go with the request, and some of them, such as tools, are shown to the model.
[[nodiscard]] token_usage worst_usage(const model_call& call, const value_map& params,
                                      std::int64_t output_cap);
/// What a provider has billed beyond that, for reasoning or prompts of its own.
[[nodiscard]] token_usage excess_of(token_usage billed, token_usage worst);
/// A guess, good enough for pacing until the reply corrects it.
[[nodiscard]] token_usage likely_usage(const model_call& call, std::int64_t likely_output);

struct cost_cap {
  std::optional<std::int64_t> tokens;
  std::optional<std::int64_t> nano_usd;

  /// A call may start while what is spent, with the worst case of every call in flight, is under the cap.
  /// The run so passes its cap by one call at most.
  [[nodiscard]] bool has_room(cost committed) const;
};

}  // namespace mkfan
