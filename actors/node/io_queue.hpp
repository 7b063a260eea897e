#pragma once

#include <exception>
#include <functional>

namespace mkfan {

/// Where actors leave their calls to the stores, which block.
class io_queue {
public:
  using failure_handler = std::function<void(const std::exception& cause)>;

  virtual ~io_queue() = default;
  /// Thread-safe. `work` is repeated for as long as the store is unavailable. Any other error goes to
  /// `failed`, or if that is empty, to the log.
  virtual void post(std::function<void()> work, failure_handler failed) = 0;
};

}  // namespace mkfan
