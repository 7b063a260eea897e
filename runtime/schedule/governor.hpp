#pragma once

#include "runtime/interpreter/calls.hpp"
#include "runtime/schedule/call_window.hpp"
#include "runtime/schedule/pacer.hpp"

namespace mkfan {

/// Decides when a node may next call one provider, for all its runs together. It keeps to the configured
/// limits, and finds unknown ones. A stray 429 is its own call's business. Many are first taken for a limit
/// on the calls in flight. If none is left in flight, every call pauses, the rate restarts at what the
/// provider accepted before, and it climbs again with each reply.
class governor {
public:
  /// What it must remember of an attempt.
  struct ticket {
    std::int64_t expected_tokens = 0;
    duration deadline{0};
    std::uint32_t refusals = 0;  ///< Of the same call, before this attempt.

    instant started{0};
    std::size_t level = 0;  ///< The calls in flight, itself included.
    std::uint64_t answers_before = 0;
  };

  /// This node's share of the configured limits; 0 for none.
  void set_limits(double requests_per_minute, double tokens_per_minute, instant now);

  /// `never` while a call has to complete first.
  [[nodiscard]] instant ready_at() const;
  [[nodiscard]] bool paused(instant now) const { return now < paused_until_; }

  /// Takes the first three fields, and gives all.
  [[nodiscard]] ticket on_start(ticket attempt, instant now);
  /// True for a call that timed out only because it queued behind too many.
  bool on_result(const call_result& result, const ticket& attempt, instant now);
  void on_abandoned() { --in_flight_; }

private:
  void on_refusal(const call_result& refusal, const ticket& attempt, instant now);
  [[nodiscard]] bool on_timeout(const ticket& attempt);
  void pause(const call_result& refusal, instant started, instant now);
  void restart(instant now);
  void heed(const std::optional<rate_window>& window, double per_call, instant now);

  pacer requests_;
  pacer tokens_;
  pacer found_;

  call_window window_;
  std::size_t in_flight_ = 0;
  std::uint64_t answers_ = 0;
  double recent_refusals_ = 0;  ///< Answers wear it down.

  instant paused_until_{0};
  instant paused_at_{0};
  bool must_restart_ = false;
  bool probing_ = false;  ///< Nothing was accepted before the last pause, so the limit may be anywhere.
  int empty_pauses_ = 0;

  instant window_start_{0};
  double accepted_ = 0;  ///< Calls started since `window_start_` and not refused.
};

}  // namespace mkfan
