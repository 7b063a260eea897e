#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "workers/backend.hpp"
#include "workers/config/api_key.hpp"
#include "workers/config/provider_config.hpp"

namespace mkfan {

/// Opens no connection and starts no thread before the first call. `key` may be empty.
/// The backend remembers the fields that each model has refused, so keep it for as long as the process.
/// When the key is rejected, it asks `reread` for a new one.
[[nodiscard]] std::shared_ptr<model_backend> make_model_backend(const provider_config& provider,
                                                                const std::string& key,
                                                                key_reader reread = {});

/// The provider at each of its addresses alone.
[[nodiscard]] std::vector<provider_config> endpoints_of(const provider_config& provider);

/// What a model's excess is kept under. A fallback's model may have the first one's name, and bill otherwise.
[[nodiscard]] std::string ledger_name(const provider_config& provider, const std::string& model);

/// The model that `call` goes to.
[[nodiscard]] const std::string& model_for(const provider_config& provider, const model_call& call);

/// The params that go with `call`: its tier's, or the judge's.
[[nodiscard]] const value_map& params_for(const provider_config& provider, const model_call& call);

/// The most output tokens that `call` can be billed for, reasoning included. Every request carries it.
[[nodiscard]] std::int64_t output_cap(const provider_config& provider, const model_call& call);

}  // namespace mkfan
