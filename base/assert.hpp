#pragma once

namespace mkfan {

[[noreturn]] void assertion_failed(const char* condition, const char* file, int line);

}  // namespace mkfan

/// For bugs, never for input. Stays on in release builds: stopping is cheaper than a wrong result.
#define MKFAN_ASSERT(condition) \
  ((condition) ? void() : ::mkfan::assertion_failed(#condition, __FILE__, __LINE__))
