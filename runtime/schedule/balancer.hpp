#pragma once

#include <optional>
#include <vector>

#include "base/time.hpp"
#include "runtime/interpreter/calls.hpp"

namespace mkfan {

/// Chooses among the endpoints of one provider: the least busy of those that work. One that fails at once is
/// always the least busy, so it is left out, but for one call now and then that shows whether it is back.
class balancer {
public:
  struct pick {
    std::size_t endpoint = 0;
    bool is_trial = false;  ///< The endpoint is left out, and this call tests it.
  };
  enum class change { none, left_out, back };

  explicit balancer(std::size_t endpoints) : endpoints_(endpoints) {}

  /// Starts a call at an endpoint that is not among `tried`; with none tried, there always is one. When all
  /// are left out, calls still go to them, so that the retry policy sees the outage and its end.
  [[nodiscard]] std::optional<pick> start(const std::vector<std::size_t>& tried, instant now);
  change finish(pick picked, const call_result& result, instant now);

  /// Whether another endpoint may take the call within the same attempt: it cannot have been billed, and its
  /// failure is the endpoint's.
  [[nodiscard]] static bool may_pass_on(pick picked, const call_result& result);

private:
  struct endpoint {
    std::size_t in_flight = 0;
    std::uint64_t last_turn = 0;
    std::uint32_t failures = 0;         ///< Since its last answer.
    std::optional<instant> next_trial;  ///< Set while it is left out; `never` during a trial.
    duration rest{0};
  };

  std::vector<endpoint> endpoints_;
  std::uint64_t turns_ = 0;
};

}  // namespace mkfan
