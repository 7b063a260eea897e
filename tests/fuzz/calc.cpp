#include "workers/tools/builtin/calc.hpp"
#include "base/assert.hpp"
#include "base/text.hpp"
#include "tests/fuzz/target.hpp"

namespace mkfan::fuzz {

/// A whole number that it prints evaluates to itself.
void try_input(std::string_view bytes) {
  const std::string result = calculate(to_valid_utf8(bytes));
  MKFAN_ASSERT(!result.empty() && !find_invalid_utf8(result));
  if (result.size() < 100 && result.find_first_not_of("-0123456789") == std::string::npos) {
    MKFAN_ASSERT(calculate(result) == result);
  }
}

}  // namespace mkfan::fuzz
