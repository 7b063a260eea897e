#pragma once

#include <string_view>

#include "runtime/interpreter/calls.hpp"
#include "workers/config/provider_config.hpp"

/// How providers cache the beginning of a prompt.
namespace mkfan {

/// About 512 tokens, below which no provider that is told where a prefix ends caches it.
inline constexpr std::size_t least_cached_bytes = 2048;
/// About 1,024, which is the least at OpenAI and at most others.
inline constexpr std::size_t usual_least_cached_bytes = 4096;

/// Whether the call asks for a prefix of at least `least_bytes` to be cached.
[[nodiscard]] bool has_long_prefix(const model_call& call, std::size_t least_bytes);
/// The same for calls of one tier that begin alike.
[[nodiscard]] std::uint64_t prefix_hash(const model_call& call);

/// GPT-5.6 and later, under any gateway's name for them. They cache up to a breakpoint, and charge for that.
[[nodiscard]] bool takes_breakpoints(std::string_view model);
/// Claude, which caches nothing without `cache_control`, also through a gateway.
[[nodiscard]] bool takes_cache_control(std::string_view model);
/// Other models cache what prompts begin with unasked.
[[nodiscard]] bool needs_cache_point(const provider_config& provider, std::string_view model);

/// For `mark_field`.
[[nodiscard]] const value& breakpoint_mark();
[[nodiscard]] const value& cache_control_mark();

/// How many of the input tokens in `billed` the prefix cache could have had read from the provider's cache.
[[nodiscard]] std::int64_t forgone_tokens(const provider_config& provider, const model_call& call,
                                          token_usage billed);

}  // namespace mkfan
