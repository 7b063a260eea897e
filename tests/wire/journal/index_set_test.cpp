#include "wire/journal/index_set.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

namespace mkfan {
namespace {

RC_GTEST_PROP(IndexSet, HoldsWhatAPlainSetDoesInTheFewestRuns,
              (const std::vector<std::tuple<bool, std::uint8_t, std::uint8_t>>& changes)) {
  index_set runs;
  std::set<std::uint64_t> plain;
  for (const auto& [inserts, first, length] : changes) {
    const std::uint64_t count = 1 + length % 16;
    inserts ? runs.insert(first, count) : runs.erase(first, count);
    for (std::uint64_t index = first; index < first + count; ++index) {
      inserts ? static_cast<void>(plain.insert(index)) : static_cast<void>(plain.erase(index));
    }
  }
  std::size_t starts = 0;
  for (std::uint64_t index = 0; index < 300; ++index) {
    RC_ASSERT(runs.contains(index) == plain.contains(index));
    starts += plain.contains(index) && !plain.contains(index - 1) ? 1 : 0;
  }
  RC_ASSERT(runs.runs().size() == starts);
}

}  // namespace
}  // namespace mkfan
