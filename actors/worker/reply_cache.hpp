#pragma once

#include "actors/worker/pending_call.hpp"

namespace mkfan::working {

struct cached_reply {
  call_result reply;
  bool is_vetted = false;  ///< Whether its prompt is known to have been read whole.
};

/// Equal requests have the same key, and a repair or a probe has that of the request that it is for.
[[nodiscard]] std::uint64_t claim_of(const call_request& call);

/// Says what a session reads from the cache and writes to it. The cache keeps, and gives back, only replies
/// that their request can use. An entry belongs to the call's route, so a fallback's is not the first
/// model's.
class reply_cache {
public:
  void set_limits(const pb::Limits& limits);
  /// Whether the call's reply is one for the cache. A pack's is not, but its rows' shares are.
  [[nodiscard]] bool keeps(const pending_call& call) const;

  /// Nothing for a call that takes no reply from the cache.
  [[nodiscard]] std::optional<cache_get> lookup_for(const pending_call& call) const;
  /// Nothing when the entry is no usable reply to the call.
  [[nodiscard]] std::optional<cached_reply> read(std::string_view stored, const pending_call& call) const;
  /// Nothing when `result` leaves the call with no reply to keep.
  [[nodiscard]] std::optional<cache_put> entry_for(const pending_call& call, const call_result& result,
                                                   instant now) const;

private:
  bool is_enabled_ = false;
  bool takes_packed_ =
      false;  ///< A model may answer a row otherwise in a pack, so only a run that packs does.
};

}  // namespace mkfan::working
