#pragma once

#include "frontends/terminal/progress_bar.hpp"

namespace mkfan {

/// Turns a run's snapshots into the screen of `mkfan watch`. Pure.
class live_view {
public:
  /// `state` is where the top machine stands.
  void observe(value snapshot, const std::string& state);
  /// At most `height` lines of at most `width` columns, where 0 is no limit. Lists give way first.
  [[nodiscard]] std::vector<std::string> render(std::size_t width, std::size_t height, palette paint) const;

private:
  value snapshot_;
  run_progress progress_;
};

}  // namespace mkfan
