#include "base/os/thread_pool.hpp"

#include <gmock/gmock.h>

#include <future>
#include <latch>

namespace mkfan {
namespace {

void wait_until_stopped(const std::stop_token& stop) {
  while (sleep_unless_stopped(std::chrono::hours{1}, stop)) {
  }
}

TEST(ThreadPool, FinishingRunsWhatIsLeftInOrder) {
  std::vector<int> order;
  thread_pool pool{"test", 1};
  pool.post(wait_until_stopped);
  for (int number = 0; number < 3; ++number) {
    pool.post([&order, number](const std::stop_token&) { order.push_back(number); });
  }
  pool.finish();
  EXPECT_THAT(order, testing::ElementsAre(0, 1, 2));
  EXPECT_FALSE(pool.post(wait_until_stopped));
}

TEST(ThreadPool, RunsAsManyAsItsWidthAndAbandonsTheRest) {
  std::latch running{3};
  std::atomic<int> started = 0;
  {
    thread_pool pool{"test", 3};
    for (int number = 0; number < 5; ++number) {
      pool.post([&](const std::stop_token& stop) {
        ++started;
        running.count_down();
        wait_until_stopped(stop);
      });
    }
    running.wait();
  }
  EXPECT_EQ(started, 3);
}

TEST(ThreadPool, AJobMayDestroyItsPool) {
  auto pool = std::make_unique<thread_pool>("test", 1);
  std::promise<void> posted;
  const auto was_stopped = std::make_shared<std::promise<bool>>();
  pool->post([&pool, ready = posted.get_future().share(), was_stopped](const std::stop_token& stop) {
    ready.wait();
    pool.reset();
    was_stopped->set_value(stop.stop_requested());
  });
  posted.set_value();
  EXPECT_TRUE(was_stopped->get_future().get());
}

}  // namespace
}  // namespace mkfan
