#pragma once

#include <deque>

#include "base/time.hpp"
#include "wire/journal/run_state.hpp"

namespace mkfan::supervising {

/// How fast the run's leading group has gone lately, under this owner.
class throughput_meter {
public:
  /// Call after any events, so that the clock starts when the group does.
  void follow(const run_state& run, instant now);
  /// Call about once a second, with the rest of the status. It adds nothing while it is too early to say.
  void report(const run_state& run, pb::LiveStatus& status, instant now);

private:
  struct mark {
    instant at;
    std::uint64_t finished = 0;
  };

  std::uint64_t group_ = 0;
  std::optional<bool> keeps_rows_;  ///< Whether a retry's seeds finish tasks with no work, once that shows.
  std::deque<mark> marks_;          ///< One is made only for more work, so slow calls get a longer window.
};

}  // namespace mkfan::supervising
