#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/machine/machine.hpp"
#include "runtime/schedule/price.hpp"

namespace mkfan {

enum class provider_protocol { openai, anthropic, sim, ollama };
/// What stands for it in the reply cache's keys, and so never changes.
[[nodiscard]] int stored_number(provider_protocol protocol);

/// Shared by all runs and nodes. A field that the config leaves out is empty.
struct provider_limits {
  std::optional<double> requests_per_minute;
  std::optional<double> tokens_per_minute;
  std::optional<std::int64_t> retries;
  std::optional<double> timeout_seconds;
};

struct batch_config {
  bool is_offered = false;  ///< Whether the provider is taken to have its protocol's batch API.
  double poll_seconds = 60;
  double price_share = 0.5;
};

struct tier_config {
  std::string model;
  value_map params;
};

/// Why a run calls a provider.
enum class provider_role { own, for_tier, fallback };

/// One block under `providers`, with its defaults filled in. It never holds a key.
struct provider_config {
  std::string name;
  provider_protocol protocol = provider_protocol::openai;
  provider_role role = provider_role::own;
  std::string base_url;           ///< Of a pool, the first.
  std::vector<std::string> pool;  ///< Every address in sorted order, if there are several.
  std::string api_key_env;        ///< Empty when the provider takes no key.
  std::string api_key_file;       ///< Read when that variable gives none.
  bool key_required = false;
  std::vector<std::string> headers;  ///< As `Name: value`. Only a backend's copy has those of the block,
  std::vector<std::string> secrets;  ///< and their values, the longest first, which no error may repeat.
  std::string ca_file;               ///< `SSL_CERT_FILE`; empty for the system's authorities.
  std::array<tier_config, 3> tiers;  ///< In the order of `model_tier`.
  std::string judge;                 ///< Empty when a state is judged by its own tier's model.
  value_map judge_params;            ///< A judge gets these instead of its tier's.
  std::vector<std::string> finish_reasons;  ///< Those of a whole reply, besides the usual ones.
  std::optional<bool> shows_schema;         ///< Unless it is given, the host decides.
  provider_limits limits;
  batch_config batch;
  std::map<std::string, model_price, std::less<>> prices;  ///< The config's, by model: see `find_price`.
  value stated_prices;                                     ///< The same, as the config spells them.
  std::chrono::milliseconds latency{20};                   ///< Of each reply of `sim`.

  [[nodiscard]] const tier_config& tier(model_tier which) const {
    return tiers[static_cast<std::size_t>(which)];
  }
  /// Of its tiers and its judge, each once. None if its block sends every call to others.
  [[nodiscard]] std::vector<std::string> models() const;
};

}  // namespace mkfan
