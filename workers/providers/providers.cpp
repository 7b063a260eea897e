#include "workers/providers/providers.hpp"

#include <algorithm>

#include "workers/providers/endpoint_pool.hpp"
#include "workers/providers/remote_backend.hpp"
#include "workers/providers/sim.hpp"

namespace mkfan {
namespace {

/// The cap that `params` set, by any of its names, or 0.
std::int64_t cap_in(const value_map& params, provider_protocol protocol) {
  const double ollamas = protocol == provider_protocol::ollama
                             ? params["num_predict"].number_or(params["options"]["num_predict"].number_or(0))
                             : 0;
  return static_cast<std::int64_t>(
      params["max_completion_tokens"].number_or(params["max_tokens"].number_or(ollamas)));
}

std::shared_ptr<model_backend> make_single_backend(const provider_config& provider, const std::string& key,
                                                   key_reader reread) {
  switch (provider.protocol) {
    case provider_protocol::openai:
      return make_remote_backend(make_openai_dialect(provider), key, std::move(reread));
    case provider_protocol::anthropic:
      return make_remote_backend(make_anthropic_dialect(provider), key, std::move(reread));
    case provider_protocol::ollama:
      return make_remote_backend(make_ollama_dialect(provider), key, std::move(reread));
    case provider_protocol::sim:
      break;
  }
  return make_sim_backend(provider);
}

}  // namespace

std::shared_ptr<model_backend> make_model_backend(const provider_config& provider, const std::string& key,
                                                  key_reader reread) {
  if (provider.pool.empty()) {
    return make_single_backend(provider, key, std::move(reread));
  }
  std::vector<pooled_endpoint> endpoints;
  for (const provider_config& each : endpoints_of(provider)) {
    endpoints.push_back({public_url(each.base_url), make_single_backend(each, key, reread)});
  }
  return make_endpoint_pool(std::move(endpoints));
}

std::vector<provider_config> endpoints_of(const provider_config& provider) {
  std::vector<provider_config> endpoints;
  for (const std::string& url : provider.pool.empty() ? std::vector{provider.base_url} : provider.pool) {
    endpoints.push_back(provider);
    endpoints.back().base_url = url;
    endpoints.back().pool.clear();
  }
  return endpoints;
}

std::string ledger_name(const provider_config& provider, const std::string& model) {
  return provider.role == provider_role::fallback ? model + " at " + provider.name : model;
}

const std::string& model_for(const provider_config& provider, const model_call& call) {
  return call.is_judge() && !provider.judge.empty() ? provider.judge : provider.tier(call.tier).model;
}

const value_map& params_for(const provider_config& provider, const model_call& call) {
  return call.is_judge() ? provider.judge_params : provider.tier(call.tier).params;
}

std::int64_t output_cap(const provider_config& provider, const model_call& call) {
  constexpr std::int64_t default_cap = 4096;
  // A verdict takes a few tokens, but some models think first whatever they are told.
  constexpr std::int64_t least_judge_cap = 2048;

  const auto rows = static_cast<std::int64_t>(call.rows);
  if (const std::int64_t configured = cap_in(params_for(provider, call), provider.protocol); configured > 0) {
    return configured * rows;
  }
  if (!call.is_judge()) {
    return default_cap * rows;
  }
  const std::int64_t of_tier = cap_in(provider.tier(call.tier).params, provider.protocol);
  return provider.judge.empty() ? std::max(of_tier, least_judge_cap) : least_judge_cap;
}

}  // namespace mkfan
