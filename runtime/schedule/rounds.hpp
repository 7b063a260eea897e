#pragma once

#include <cstdint>
#include <optional>

/// Under a cap, batches go in rounds: each reserves its worst case, and frees the rest when it is billed.
/// Amounts are all tokens or all money.
namespace mkfan {

/// A round can take a day.
inline constexpr int most_rounds = 15;

/// Whether so little of a cap is left that a run halts, and starts no round for only some of its calls.
[[nodiscard]] constexpr bool is_nearly_spent(double room, double cap) {
  return room < cap / 10;
}

struct round_forecast {
  int rounds_left = most_rounds;
  double cap = 0;
  double room = 0;
  double calls = 0;
  /// These are of one call.
  double worst_input = 0;
  double worst_output = 0;
  double likely = 0;

  /// Whether the calls are made, or the cap is nearly spent, within the rounds that are left.
  [[nodiscard]] bool ends_in_time() const;
  /// The least cap under which all the calls are made in time.
  [[nodiscard]] double cap_that_does() const;
  /// The largest share of the output cap with which it ends in time; nothing if none above `least`
  /// does.
  [[nodiscard]] std::optional<double> output_share_that_does(double least) const;

private:
  struct ending {
    int rounds = 0;
    double calls_left = 0;
  };

  [[nodiscard]] ending play() const;
};

}  // namespace mkfan
