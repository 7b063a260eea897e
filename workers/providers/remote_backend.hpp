#pragma once

#include "workers/backend.hpp"
#include "workers/config/api_key.hpp"
#include "workers/providers/dialect.hpp"

namespace mkfan {

/// A provider reached over HTTP, in the dialect `api`.
[[nodiscard]] std::shared_ptr<model_backend> make_remote_backend(std::unique_ptr<dialect> api,
                                                                 const std::string& key, key_reader reread);

}  // namespace mkfan
