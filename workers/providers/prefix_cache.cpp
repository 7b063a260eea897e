#include "workers/providers/prefix_cache.hpp"

#include <algorithm>
#include <charconv>

#include "base/hash.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {

bool has_long_prefix(const model_call& call, std::size_t least_bytes) {
  return call.caches_prefix && call.system.size() + call.shared_bytes >= least_bytes;
}

std::uint64_t prefix_hash(const model_call& call) {
  return checksum(std::string_view{call.user}.substr(0, call.shared_bytes),
                  checksum(call.system, checksum(to_string(call.tier))));
}

bool takes_breakpoints(std::string_view model) {
  constexpr std::string_view family = "gpt-";
  const std::size_t at = model.find(family);
  if (at == std::string_view::npos) {
    return false;
  }
  const char* end = model.data() + model.size();
  std::pair version{0, 0};
  const char* rest = std::from_chars(model.data() + at + family.size(), end, version.first).ptr;
  if (rest != end && *rest == '.') {
    std::from_chars(rest + 1, end, version.second);
  }
  constexpr int azure_for_3_5 = 35;
  return version >= std::pair{5, 6} && version.first != azure_for_3_5;
}

bool takes_cache_control(std::string_view model) {
  return model.find("claude") != std::string_view::npos;
}

const value& breakpoint_mark() {
  static const value mark = with_path({}, "prompt_cache_breakpoint.mode", "explicit");
  return mark;
}

const value& cache_control_mark() {
  static const value mark = with_path({}, "cache_control.type", "ephemeral");
  return mark;
}

bool needs_cache_point(const provider_config& provider, std::string_view model) {
  return provider.protocol == provider_protocol::anthropic || takes_cache_control(model) ||
         takes_breakpoints(model);
}

std::int64_t forgone_tokens(const provider_config& provider, const model_call& call, token_usage billed) {
  if (call.forgone_bytes < least_cached_bytes || provider.protocol == provider_protocol::sim ||
      provider.protocol == provider_protocol::ollama) {
    return 0;
  }
  const std::string& model = model_for(provider, call);
  const bool is_claude = provider.protocol == provider_protocol::anthropic || takes_cache_control(model);
  // Where caching takes no mark, only a fresh nonce stands in its way.
  if (!is_claude && (call.forgone_bytes < usual_least_cached_bytes ||
                     !(takes_breakpoints(model) || call.forgone_to_nonce))) {
    return 0;
  }
  const double share =
      static_cast<double>(call.forgone_bytes) / static_cast<double>(call.system.size() + call.user.size());
  return std::max<std::int64_t>(
      0, static_cast<std::int64_t>(share * static_cast<double>(billed.input)) - billed.cached);
}

}  // namespace mkfan
