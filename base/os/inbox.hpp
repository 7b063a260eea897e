#pragma once

#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace mkfan {

/// Carries items from any thread to one reader that sleeps in a loop of its own, as an actor or an event loop
/// does. However many come while it sleeps, it is woken once. It starts asleep.
template <class Item>
class inbox {
public:
  /// `wake` runs on the thread that pushes, and must not block.
  explicit inbox(std::function<void()> wake) : wake_{std::move(wake)} {}

  void push(Item item) {
    std::unique_lock lock{mutex_};
    items_.push_back(std::move(item));
    if (std::exchange(is_asleep_, false)) {
      lock.unlock();
      const std::lock_guard waking{wake_mutex_};
      if (wake_) {
        wake_();
      }
    }
  }

  /// All that has come, oldest first. It is the reader's until the next `take`.
  [[nodiscard]] std::vector<Item>& take() {
    taken_.clear();
    const std::lock_guard lock{mutex_};
    taken_.swap(items_);
    return taken_;
  }

  /// Asks to be woken by the next push. False, and the reader stays awake, if there is something to take.
  [[nodiscard]] bool try_sleep() {
    const std::lock_guard lock{mutex_};
    return is_asleep_ = items_.empty();
  }

  /// Something else has woken the reader, so no push has to.
  void stop_sleeping() {
    const std::lock_guard lock{mutex_};
    is_asleep_ = false;
  }

  /// Once this returns, `wake` is not running and has been destroyed.
  void close() {
    const std::lock_guard waking{wake_mutex_};
    wake_ = nullptr;
  }

private:
  std::mutex mutex_;
  std::vector<Item> items_;
  bool is_asleep_ = true;
  std::mutex wake_mutex_;  ///< Apart, so that the reader does not wake to a lock that is still held.
  std::function<void()> wake_;
  std::vector<Item> taken_;
};

}  // namespace mkfan
