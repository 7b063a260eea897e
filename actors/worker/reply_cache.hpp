#pragma once

#include "base/time.hpp"
#include "runtime/interpreter/requests.hpp"
#include "workers/config/provider_config.hpp"

/// The cache keeps, and gives back, only replies that their request can use.
namespace mkfan::working {

[[nodiscard]] std::string cache_key(const model_request& asked, const provider_config& provider);
/// Nothing when `answer` leaves the request with no usable reply.
[[nodiscard]] std::optional<std::string> cache_entry(const model_request& asked, const call_result& answer,
                                                     instant now);

struct cached_reply {
  call_result reply;
  bool is_vetted = false;  ///< Whether its prompt is known to have been read whole.
};

/// Nothing when the entry is no usable reply to `asked`.
[[nodiscard]] std::optional<cached_reply> read_cache_entry(std::string_view stored,
                                                           const model_request& asked,
                                                           const provider_config& provider);

}  // namespace mkfan::working
