#pragma once

#include <atomic>

#include "base/os/thread.hpp"

namespace mkfan::mcp {

/// Work on a thread of its own. Destroying it waits for the work to end.
class job {
public:
  job(const char* name, std::function<void()> work)
      : thread_{start_thread(name, [this, work = std::move(work)] {
          work();
          finished_ = true;
        })} {}
  ~job() { thread_.join(); }

  [[nodiscard]] bool has_finished() const { return finished_; }

private:
  std::atomic<bool> finished_{false};
  std::thread thread_;
};

}  // namespace mkfan::mcp
