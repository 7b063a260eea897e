#pragma once

#include <sys/random.h>

#include <array>
#include <cstdint>

#include "base/assert.hpp"

namespace mkfan {

/// From the kernel's generator, fetched 256 bytes at a time: the most that `getentropy` gives at once.
[[nodiscard]] inline std::uint64_t secure_random() {
  thread_local std::array<std::uint64_t, 32> pool;
  thread_local std::size_t left = 0;
  if (left == 0) {
    MKFAN_ASSERT(getentropy(pool.data(), sizeof pool) == 0);
    left = pool.size();
  }
  return pool[--left];
}

}  // namespace mkfan
