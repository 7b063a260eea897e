#include "wire/journal/index_set.hpp"

#include <algorithm>

namespace mkfan {

bool index_set::contains(std::uint64_t index) const {
  const auto after = runs_.upper_bound(index);
  return after != runs_.begin() && std::prev(after)->second > index;
}

void index_set::insert(std::uint64_t first, std::uint64_t count) {
  std::uint64_t end = first + count;
  auto next = runs_.upper_bound(first);
  if (next != runs_.begin() && std::prev(next)->second >= first) {
    first = (--next)->first;
  }
  for (; next != runs_.end() && next->first <= end; next = runs_.erase(next)) {
    end = std::max(end, next->second);
  }
  runs_.emplace_hint(next, first, end);
}

void index_set::erase(std::uint64_t first, std::uint64_t count) {
  insert(first, count);
  const auto whole = runs_.extract(std::prev(runs_.upper_bound(first)));
  if (whole.key() < first) {
    runs_.emplace(whole.key(), first);
  }
  if (whole.mapped() > first + count) {
    runs_.emplace(first + count, whole.mapped());
  }
}

}  // namespace mkfan
