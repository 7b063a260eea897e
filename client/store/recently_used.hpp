#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace mkfan {

/// A `Kept` for each of the latest `Most` keys. One that is dropped lasts while it is in use. Thread-safe,
/// though the `Kept` must guard itself.
template <class Kept, std::size_t Most>
class recently_used {
public:
  /// Makes one, with the key as its `id`, if there is none.
  [[nodiscard]] std::shared_ptr<Kept> at(const std::string& key) {
    const std::lock_guard lock{mutex_};
    const auto found = std::ranges::find_if(kept_, [&](const auto& each) { return each->id == key; });
    if (found != kept_.end()) {
      kept_.splice(kept_.begin(), kept_, found);
    } else {
      kept_.emplace_front(std::make_shared<Kept>())->id = key;
      kept_.resize(std::min(kept_.size(), Most));
    }
    return kept_.front();
  }

private:
  std::mutex mutex_;
  std::list<std::shared_ptr<Kept>> kept_;  ///< The most recent first.
};

}  // namespace mkfan
