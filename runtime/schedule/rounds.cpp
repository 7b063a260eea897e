#include "runtime/schedule/rounds.hpp"

#include <algorithm>
#include <cmath>

namespace mkfan {
namespace {

/// Advice is looked for in steps of this much, which leaves it a margin.
constexpr double advice_step = 1.1;

}  // namespace

round_forecast::ending round_forecast::play() const {
  const double worst = worst_input + worst_output;
  ending at{.calls_left = calls};
  for (double left = room; at.calls_left > 0 && at.rounds <= rounds_left; ++at.rounds) {
    if (at.calls_left * worst <= left) {
      return {at.rounds + 1};
    }
    if (is_nearly_spent(left, cap)) {
      break;
    }
    const double made = std::max(1.0, std::floor(left / worst));
    at.calls_left -= made;
    left -= made * std::min(likely, worst);
  }
  return at;
}

bool round_forecast::ends_in_time() const {
  return play().rounds <= rounds_left;
}

double round_forecast::cap_that_does() const {
  round_forecast higher = *this;
  for (ending at = play(); at.rounds > rounds_left || at.calls_left > 0; at = higher.play()) {
    const double raise = std::max(1.0, higher.cap * (advice_step - 1));
    higher.cap += raise;
    higher.room += raise;
  }
  return higher.cap;
}

std::optional<double> round_forecast::output_share_that_does(double least) const {
  round_forecast lower = *this;
  double share = 1;
  while (!lower.ends_in_time()) {
    share /= advice_step;
    if (share <= least) {
      return std::nullopt;
    }
    lower.worst_output = worst_output * share;
  }
  return share;
}

}  // namespace mkfan
