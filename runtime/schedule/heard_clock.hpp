#pragma once

#include <algorithm>

#include "base/time.hpp"

namespace mkfan {

inline constexpr duration default_lease = std::chrono::seconds{15};

/// Counts only the time in which a node could hear others. It advances when a message that the node sent
/// to itself comes back, so one that is cut off or frozen never takes the others for dead.
class heard_clock {
public:
  /// `interval` is how often the node sends to itself.
  explicit heard_clock(duration interval) : longest_step_{2 * interval} {}

  void on_echo(instant now) {
    elapsed_ += last_echo_ == never ? duration{0} : std::min(now - last_echo_, longest_step_);
    last_echo_ = now;
  }
  [[nodiscard]] duration elapsed() const { return elapsed_; }

private:
  duration longest_step_;
  duration elapsed_{0};
  instant last_echo_ = never;
};

}  // namespace mkfan
