#include "actors/node/content_fetcher.hpp"

#include "actors/worker/branch.hpp"

namespace mkfan {

void content_fetcher::fetch(const std::string& run, const std::string& hash,
                            std::function<void(const result&)> done) {
  const std::string key = working::content_key(run, hash);
  {
    const std::lock_guard lock{mutex_};
    const bool under_way = waiting_.contains(key);
    waiting_.emplace(key, std::move(done));
    if (under_way) {
      return;
    }
  }
  io_.post(
      [this, key, run, hash] {
        const content_ref cached = cache_.find(key);
        deliver(key, cached ? cached : cache_.add(key, blobs_->get(run, hash)));
      },
      [this, key](const std::exception& cause) {
        const bool is_fault = dynamic_cast<const std::logic_error*>(&cause) != nullptr ||
                              dynamic_cast<const std::bad_alloc*>(&cause) != nullptr;
        deliver(key, tl::unexpected{failure{cause.what(), is_fault}});
      });
}

void content_fetcher::deliver(const std::string& key, const result& found) {
  const std::lock_guard lock{mutex_};
  const auto [first, last] = waiting_.equal_range(key);
  for (auto each = first; each != last; ++each) {
    each->second(found);
  }
  waiting_.erase(first, last);
}

}  // namespace mkfan
