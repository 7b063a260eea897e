#include "wire/journal/seed_alignment.hpp"

#include <algorithm>

#include "base/hash.hpp"

namespace mkfan {

seed_alignment::seed_alignment(const pb::Group& group)
    : width_now_{group.seed_items().empty() ? 0 : group.width()} {
  for (const pb::Chunk& each : group.seed_items()) {
    width_before_ += each.count();
  }
}

bool seed_alignment::compare(const item_reader& before, const item_reader& now) {
  for (; compared_ < std::max(width_before_, width_now_); ++compared_) {
    const std::string* was = compared_ < width_before_ ? before(compared_) : nullptr;
    const std::string* is = compared_ < width_now_ ? now(compared_) : nullptr;
    if ((was == nullptr && compared_ < width_before_) || (is == nullptr && compared_ < width_now_)) {
      return false;
    }
    if (was != nullptr && is != nullptr && *was == *is) {
      continue;
    }
    if (was != nullptr) {
      left_.push_back({checksum(*was), compared_});
    }
    if (is != nullptr) {
      arrived_.push_back({checksum(*is), compared_});
    }
  }
  if (!arrived_.empty()) {
    match();
  }
  return true;
}

/// Equal items keep their order, so that the seeds are read nearly in theirs.
void seed_alignment::match() {
  const auto by_item = [](const place& each) { return std::pair{each.item, each.index}; };
  std::ranges::sort(left_, {}, by_item);
  std::ranges::sort(arrived_, {}, by_item);
  std::deque<std::uint64_t> unclaimed;
  for (; !left_.empty(); left_.pop_front()) {
    for (; !arrived_.empty() && arrived_.front().item < left_.front().item; arrived_.pop_front()) {
      sources_.push_back({.index = arrived_.front().index});
    }
    if (!arrived_.empty() && arrived_.front().item == left_.front().item) {
      sources_.push_back({arrived_.front().index, left_.front().index});
      arrived_.pop_front();
    } else {
      unclaimed.push_back(left_.front().index);
    }
  }
  for (; !arrived_.empty(); arrived_.pop_front()) {
    sources_.push_back({.index = arrived_.front().index});
  }

  // An item can change in a part that no prompt shows.
  std::ranges::sort(sources_, {}, &source::index);
  std::ranges::sort(unclaimed);
  for (source& each : sources_) {
    if (!each.seed && !unclaimed.empty()) {
      each.seed = unclaimed.front();
      unclaimed.pop_front();
    }
  }
}

std::optional<std::uint64_t> seed_alignment::seed_of(std::uint64_t index) const {
  const auto found = std::ranges::lower_bound(sources_, index, {}, &source::index);
  return found != sources_.end() && found->index == index ? found->seed : index;
}

}  // namespace mkfan
