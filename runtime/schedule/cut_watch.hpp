#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <unordered_map>
#include <vector>

namespace mkfan {

/// A prompt's length, and the tokens that the server counted for it, cached ones included.
struct prompt_count {
  std::size_t bytes = 0;
  std::int64_t tokens = 0;
};

/// The count that a server gives for every prompt that it has cut.
struct remnant {
  std::int64_t tokens = 0;
  std::int64_t play = 0;

  [[nodiscard]] bool matches(std::int64_t counted) const { return std::abs(counted - tokens) <= play; }
};

/// Finds out whether one model's server drops a part of long prompts. Such a server gives itself away by
/// counting the same tokens for all of them.
class cut_watch {
public:
  enum class finding { whole, doubtful, cut };
  struct known_cut {
    remnant left;
    std::uint64_t missed = 0;  ///< Replies of that count that this watch had taken for whole.
  };

  [[nodiscard]] finding observe(prompt_count reply);
  /// What the probes so far say of a reply that was `doubtful`.
  [[nodiscard]] finding classify(prompt_count doubted) const;
  /// Learns from the probe of `doubted`, and returns `whole` or `cut`. `padded` has no tokens if the server
  /// refused it as too long, which one that cuts would not.
  finding probed(prompt_count doubted, prompt_count padded);
  /// Learns from a probe that was made elsewhere.
  void learn(remnant left);

  [[nodiscard]] const std::vector<known_cut>& cuts() const { return cuts_; }

private:
  struct sightings {
    std::size_t least_bytes = 0;
    std::size_t most_bytes = 0;
    std::uint64_t passed = 0;
  };

  std::unordered_map<std::int64_t, sightings> seen_;  ///< By count, so no larger than the model's window.
  prompt_count whole_;                                ///< The most that a probe has shown to be read.
  bool refuses_ = false;
  std::vector<known_cut> cuts_;
};

}  // namespace mkfan
