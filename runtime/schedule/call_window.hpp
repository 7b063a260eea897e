#pragma once

#include <cstddef>
#include <cstdint>

namespace mkfan {

/// How many calls one provider serves at once. There is no limit until refusals or timeouts show one, and
/// then one call more is tried now and again.
class call_window {
public:
  [[nodiscard]] bool is_limited() const { return proven_ > 0; }
  [[nodiscard]] bool has_room(std::size_t in_flight) const {
    return !is_limited() || in_flight < proven_ + spare_;
  }
  /// Whether a call that started as number `level` of those in flight was one too many.
  [[nodiscard]] bool is_beyond(std::size_t level) const { return is_limited() && level > proven_; }

  void narrow_to(std::size_t calls) {
    proven_ = is_limited() && proven_ < calls ? proven_ : calls;
    spare_ = answers_ = 0;
  }
  void lift() { *this = {}; }

  /// Counts a call that was answered in good time.
  void on_answer(std::size_t level) {
    constexpr std::size_t rounds_between_trials = 2;
    if (spare_ > 0 && level > proven_) {
      spare_ += level - proven_;  // Trials grow while they succeed, so that a lifted limit is soon forgotten.
      proven_ = level;
    } else if (is_limited() && spare_ == 0 && ++answers_ >= rounds_between_trials * proven_) {
      spare_ = 1;
    }
  }

private:
  std::size_t proven_ = 0;
  std::size_t spare_ = 0;  ///< On trial.
  std::size_t answers_ = 0;
};

}  // namespace mkfan
