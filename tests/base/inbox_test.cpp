#include "base/os/inbox.hpp"

#include <gmock/gmock.h>

namespace mkfan {
namespace {

TEST(Inbox, WakesItsReaderOnceForEachSleep) {
  int wakes = 0;
  inbox<int> numbers{[&] { ++wakes; }};
  numbers.push(1);
  numbers.push(2);
  EXPECT_THAT(numbers.take(), testing::ElementsAre(1, 2));
  numbers.push(3);
  EXPECT_FALSE(numbers.try_sleep());
  EXPECT_THAT(numbers.take(), testing::ElementsAre(3));
  EXPECT_EQ(wakes, 1);
  EXPECT_TRUE(numbers.try_sleep());
  numbers.push(4);
  EXPECT_EQ(wakes, 2);
}

TEST(Inbox, WakesNobodyOnceClosed) {
  inbox<int> numbers{[] { ADD_FAILURE(); }};
  numbers.close();
  numbers.push(1);
  EXPECT_THAT(numbers.take(), testing::ElementsAre(1));
}

}  // namespace
}  // namespace mkfan
