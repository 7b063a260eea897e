#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>

namespace mkfan {

/// A prompt's length, and the tokens that the server counted for it, cached ones included.
struct prompt_count {
  std::size_t bytes = 0;
  std::int64_t tokens = 0;
};

/// Finds out whether one model's server drops a part of long prompts. Such a server gives itself away by
/// counting the same tokens for all of them.
class cut_watch {
public:
  enum class finding { whole, doubtful, cut };

  [[nodiscard]] finding observe(prompt_count reply);
  /// What the probes so far say of a reply that was `doubtful`.
  [[nodiscard]] finding settle(prompt_count doubted) const;
  /// Learns from the probe of `doubted`, and returns `whole` or `cut`. `padded` has no tokens if the server
  /// refused it as too long, which one that cuts would not.
  finding probed(prompt_count doubted, prompt_count padded);

private:
  struct byte_range {
    std::size_t least = 0;
    std::size_t most = 0;
  };
  /// What is left of a prompt that the server has cut.
  struct remnant {
    std::int64_t tokens = 0;
    std::int64_t play = 0;
    std::size_t least_bytes = 0;  ///< Of the prompt that showed it.
  };

  std::unordered_map<std::int64_t, byte_range> seen_;  ///< By count, so no larger than the model's window.
  std::size_t whole_up_to_ = 0;                        ///< In bytes.
  std::optional<remnant> remnant_;
};

}  // namespace mkfan
