#include "workers/providers/providers.hpp"

#include <algorithm>

#include "workers/providers/remote_backend.hpp"
#include "workers/providers/sim.hpp"

namespace mkfan {

std::shared_ptr<model_backend> make_model_backend(const provider_config& provider, std::string key) {
  switch (provider.protocol) {
    case provider_protocol::openai:
      return make_remote_backend(make_openai_dialect(provider), std::move(key));
    case provider_protocol::anthropic:
      return make_remote_backend(make_anthropic_dialect(provider), std::move(key));
    case provider_protocol::sim:
      break;
  }
  return make_sim_backend(provider);
}

const std::string& model_for(const provider_config& provider, const model_call& call) {
  return call.is_judge() && !provider.judge.empty() ? provider.judge : provider.tier(call.tier).model;
}

std::int64_t output_cap(const provider_config& provider, const model_call& call) {
  constexpr std::int64_t default_cap = 4096;
  // A verdict takes a few tokens, but some models think first whatever they are told.
  constexpr std::int64_t least_judge_cap = 2048;

  const value_map& params = provider.tier(call.tier).params;
  const auto configured =
      static_cast<std::int64_t>(params["max_completion_tokens"].number_or(params["max_tokens"].number_or(0)));
  if (call.is_judge()) {
    return provider.judge.empty() ? std::max(configured, least_judge_cap) : least_judge_cap;
  }
  return configured > 0 ? configured : default_cap;
}

}  // namespace mkfan
