#pragma once

#include "base/time.hpp"

namespace mkfan {

/// Spreads requests or tokens evenly over time. It lets anything through once the debt is paid, so an
/// amount above a whole minute's allowance waits its turn and never hangs.
class pacer {
public:
  /// 0 means no limit. Debt from the earlier rate is paid at the new one.
  void set_rate(double per_second, instant now);
  [[nodiscard]] double rate() const { return per_second_; }

  [[nodiscard]] instant ready_at() const { return ready_at_; }
  void take(double amount, instant now);
  /// Corrects an earlier `take` by what it turned out to lack, or with a negative amount, to exceed.
  void correct(double amount);

private:
  double per_second_ = 0;
  instant ready_at_{0};
};

}  // namespace mkfan
