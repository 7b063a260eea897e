#include "runtime/schedule/cost.hpp"

#include <algorithm>

#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

/// A chat template wraps the messages in tokens of its own.
constexpr std::int64_t template_tokens = 64;

std::int64_t prompt_bytes(const model_call& call) {
  return static_cast<std::int64_t>(call.system.size() + call.user.size());
}

std::int64_t squares_in(const picture& shown, std::int64_t side) {
  return ((shown.width + side - 1) / side) * ((shown.height + side - 1) / side);
}

std::int64_t picture_tokens(const model_call& call, std::int64_t (*tokens_of)(const picture&)) {
  std::int64_t tokens = 0;
  for (const picture_part& part : call.pictures) {
    tokens += tokens_of(part.shown);
  }
  return tokens;
}

}  // namespace

std::int64_t worst_tokens(const picture& shown) {
  constexpr std::int64_t most_tiles = 8;
  return 2833 + 5667 * std::min(squares_in(shown, 512), most_tiles);
}

std::int64_t likely_tokens(const picture& shown) {
  constexpr std::int64_t after_shrinking = 1568;
  return std::min(squares_in(shown, 28), after_shrinking);
}

token_usage worst_usage(const model_call& call, const value_map& params, std::int64_t output_cap) {
  std::int64_t shown_bytes = call.schema.is_null() ? 0 : std::ssize(to_json(call.schema));
  for (const auto& [name, content] : params) {
    const bool is_setting =
        content.if_map() == nullptr && !content.is_list() && content.if_string() == nullptr;
    shown_bytes += is_setting ? 0 : std::ssize(to_json(content));
  }
  return {prompt_bytes(call) + shown_bytes + picture_tokens(call, worst_tokens) + template_tokens,
          output_cap};
}

token_usage excess_of(token_usage billed, token_usage worst) {
  return {std::max<std::int64_t>(0, billed.input - worst.input),
          std::max<std::int64_t>(0, billed.output - worst.output)};
}

token_usage likely_usage(const model_call& call, std::int64_t likely_output) {
  return {prompt_bytes(call) / likely_bytes_per_token + 1 + picture_tokens(call, likely_tokens),
          likely_output};
}

bool cost_cap::has_room(cost committed) const {
  return (!tokens || committed.tokens < *tokens) && (!nano_usd || committed.nano_usd < *nano_usd);
}

}  // namespace mkfan
