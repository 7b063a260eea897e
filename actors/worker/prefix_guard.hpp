#pragma once

#include "actors/worker/pending_call.hpp"

namespace mkfan::working {

/// A provider caches a prefix only once it has read it, so calls that start together would all pay for it.
/// This lets one go first, and holds back the others with that prefix until it has ended.
class prefix_guard {
public:
  /// False if the call may go now.
  [[nodiscard]] bool hold(const pending_call& call, instant now);
  /// The held calls whose wait is over.
  [[nodiscard]] std::vector<pending_call*> release(call_table& calls, instant now);
  [[nodiscard]] instant next_wake() const;

private:
  struct first_call {
    std::uint64_t job = 0;
    std::weak_ptr<const call_request> request;  ///< The job may go on to another.
    instant until;
    std::vector<std::uint64_t> followers;
  };

  std::map<std::uint64_t, first_call> cold_;         ///< Both are by a hash of the prefix.
  std::unordered_map<std::uint64_t, instant> warm_;  ///< When it was last sent.
};

}  // namespace mkfan::working
