#pragma once

#include "base/time.hpp"

namespace mkfan {

/// The wall clock as of the first call, carried on by the steady clock so that it never jumps.
[[nodiscard]] inline instant clock_now() {
  using std::chrono::duration_cast;
  static const auto offset = duration_cast<duration>(std::chrono::system_clock::now().time_since_epoch() -
                                                     std::chrono::steady_clock::now().time_since_epoch());
  return offset + duration_cast<duration>(std::chrono::steady_clock::now().time_since_epoch());
}

}  // namespace mkfan
