#pragma once

#include "runtime/interpreter/calls.hpp"
#include "runtime/schedule/time.hpp"

/// The one retry policy, and the guard that tells a bad row from a dead provider.
namespace mkfan {

inline constexpr std::uint32_t default_retries = 4;
inline constexpr duration default_timeout = std::chrono::seconds{600};

/// What the policy remembers of one call.
struct call_record {
  std::uint32_t retries_used = 0;
  std::optional<instant> first_failure;
};

struct retry_decision {
  enum { answer, retry, halt } action = answer;
  duration wait{0};
};

/// A tool's failure is its branch's own: it is tried again while that is safe, and never halts the run.
[[nodiscard]] retry_decision decide_for_tool(const call_result& result, call_record& call,
                                             std::uint32_t retries, double jitter);

/// Watches the attempts that one worker makes for one run.
class retry_policy {
public:
  struct attempt {
    const call_result& result;
    instant started;
    instant ended;
  };

  /// Tells it that the provider has answered this run, though perhaps not on this worker.
  void note_replies() { has_replies_ = true; }
  /// `jitter` is uniform in [0, 1).
  [[nodiscard]] retry_decision decide(const attempt& made, call_record& call, std::uint32_t retries,
                                      double jitter);

private:
  [[nodiscard]] bool provider_is_down(const attempt& made, const call_record& call) const;

  bool has_replies_ = false;
  instant latest_good_start_{0};   ///< Of the attempts that were answered.
  std::size_t failing_calls_ = 0;  ///< That began to fail since the last answer.
};

}  // namespace mkfan
