#pragma once

#include "base/time.hpp"

namespace mkfan {

/// Catches SIGINT, SIGTERM and SIGHUP for as long as it lives. The first is only noted, so that the command
/// can stop in good order; a second that is no SIGHUP ends the process at once, with exit code 130. One at a
/// time.
class interrupts {
public:
  interrupts();
  interrupts(const interrupts&) = delete;
  interrupts& operator=(const interrupts&) = delete;
  ~interrupts();

  [[nodiscard]] static bool came();
  /// Whether the one that came was not SIGINT, and so asks for more than to stop the work at hand.
  [[nodiscard]] static bool must_exit();
  /// Returns at a signal or a `wake`, or after `longest`.
  static void wait(duration longest);
  /// From any thread.
  static void wake();
};

}  // namespace mkfan
