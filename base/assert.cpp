#include "base/assert.hpp"

#include <cstdio>
#include <cstdlib>

namespace mkfan {

void assertion_failed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "mkfan: internal error at %s:%d: %s\n", file, line, condition);
  std::abort();
}

}  // namespace mkfan
