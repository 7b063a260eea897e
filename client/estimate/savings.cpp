#include "client/estimate/savings.hpp"

#include <algorithm>

namespace mkfan {
namespace {

/// Each saving has a price in risk or in time, which a few cents of a hundred do not repay. Both ends count,
/// each by its ratio, so that the high one does not drown the low.
bool pays(const priced_mix& with, const priced_mix& without) {
  constexpr double least_gain = 0.05;
  return with.low * with.high < (1 - least_gain) * without.low * without.high;
}

saving_mix both(const saving_mix& a, const saving_mix& b) {
  return {a.cache || b.cache, std::max(a.pack, b.pack), a.prefix_cache || b.prefix_cache, a.batch || b.batch};
}

/// Every mix of the savings that have something to work on, each after its parts.
std::vector<saving_mix> mixes_of(const std::vector<saving_mix>& singles) {
  std::vector<saving_mix> mixes(1);
  for (const saving_mix& single : singles) {
    for (std::size_t index = 0, before = mixes.size(); index < before; ++index) {
      mixes.push_back(both(mixes[index], single));
    }
  }
  return mixes;
}

}  // namespace

saving_advice advise_savings(const saving_chances& chances,
                             const std::function<priced_mix(const saving_mix&)>& price) {
  std::vector<saving_mix> singles{{.cache = chances.has_equal_rows},
                                  {.pack = std::max<std::size_t>(1, chances.pack)},
                                  {.prefix_cache = chances.has_long_prefix},
                                  {.batch = chances.has_calls_to_batch}};
  std::erase(singles, saving_mix{});

  const priced_mix plain = price({});
  saving_advice advice{.plain = plain, .best = plain};
  for (const saving_mix& single : singles) {
    if (const priced_mix alone = price(single); pays(alone, plain)) {
      advice.each.push_back(alone);
    }
  }
  for (const saving_mix& mix : mixes_of(singles)) {
    if (const priced_mix together = price(mix); pays(together, advice.best)) {
      advice.best = together;
    }
  }
  if (!chances.misordered.empty()) {
    const priced_mix reordered = price({.prefix_cache = true, .shows_row_last = true});
    if (pays(reordered, plain) && pays(reordered, price({.prefix_cache = chances.has_long_prefix}))) {
      advice.reordered = reordered;
      advice.misordered = chances.misordered;
    }
  }
  return advice;
}

}  // namespace mkfan
