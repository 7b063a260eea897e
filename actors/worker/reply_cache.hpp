#pragma once

#include "actors/worker/pending_call.hpp"

namespace mkfan::working {

struct cached_reply {
  call_result reply;
  bool is_vetted = false;  ///< Whether its prompt is known to have been read whole.
};

/// Says what a session reads from the cache and writes to it. The cache keeps, and gives back, only replies
/// that their request can use. An entry belongs to the call's route, so a fallback's is not the first
/// model's.
class reply_cache {
public:
  void set_enabled(bool is_enabled) { is_enabled_ = is_enabled; }

  /// Nothing for a call that takes no reply from the cache.
  [[nodiscard]] std::optional<cache_get> lookup_for(const pending_call& call) const;
  /// Nothing when the entry is no usable reply to the call.
  [[nodiscard]] std::optional<cached_reply> read(std::string_view stored, const pending_call& call) const;
  /// Nothing when `result` leaves the call with no reply to keep.
  [[nodiscard]] std::optional<cache_put> entry_for(const pending_call& call, const call_result& result,
                                                   instant now) const;

private:
  bool is_enabled_ = false;
};

}  // namespace mkfan::working
