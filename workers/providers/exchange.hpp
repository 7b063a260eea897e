#pragma once

#include <span>
#include <string>

#include "workers/providers/dialect.hpp"
#include "workers/providers/rate_headers.hpp"

namespace mkfan {

/// What must be remembered of a request to make sense of its reply.
struct sent_request {
  value_map fields;
  model_call call;
  bool cap_was_refused = false;  ///< Already, before this request: there is no other name left to try.
};

/// `call` as it is sent to a model with this history.
[[nodiscard]] sent_request request_for(const dialect& api, const model_call& call,
                                       const model_history& history);

struct exchange_result {
  call_result result;
  std::string refused_field;     ///< One of the request's, when that is why the status is `adjusted`.
  bool cap_is_at_fault = false;  ///< The model has no room for so many output tokens.
  bool system_was_refused = false;
  bool key_was_rejected = false;
  bool stream_broke_off = false;
};

/// An error without the values of the provider's headers.
[[nodiscard]] std::string without_secrets_of(const provider_config& provider, std::string error);

/// What one HTTP exchange means for the call. Pure. No text of the result holds `key`, or one of
/// `former_keys`.
[[nodiscard]] exchange_result read_exchange(const dialect& api, const sent_request& request,
                                            const http_reply& reply, std::string_view key, wall_time now,
                                            std::span<const std::string> former_keys = {});

}  // namespace mkfan
