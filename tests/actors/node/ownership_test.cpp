#include "actors/node/ownership.hpp"

#include <gmock/gmock.h>

namespace mkfan {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr instant introduced = std::chrono::seconds{1};

/// The node "here", whose worker is busy, and which has claimed the open run "r".
ownership hosting_one_run() {
  ownership node{"here", "name", default_lease, instant{0}};
  node.on_worker(false);
  node.on_open_runs({{"r", {"key"}}});
  EXPECT_EQ(node.flush(introduced).loads.size(), 1U);
  EXPECT_TRUE(node.on_loaded("r", ""));
  return node;
}

TEST(Ownership, ClaimsItsOwnRunAgainAtOnceAndSaysThatNobodyDied) {
  ownership node = hosting_one_run();
  ASSERT_TRUE(node.on_fault("r"));
  EXPECT_EQ(node.flush(introduced).loads.size(), 1U);
  EXPECT_FALSE(node.on_loaded("r", "here").value().owner_died);
}

TEST(Ownership, LeavesAFailedRunToTheNodeThatHasTakenIt) {
  ownership node = hosting_one_run();
  ASSERT_TRUE(node.on_fault("r"));
  EXPECT_FALSE(node.on_loaded("r", "there"));
}

TEST(Ownership, AllowsForOneStrayAppendOfEachFailedSupervisor) {
  ownership node = hosting_one_run();
  EXPECT_FALSE(node.on_deposed("r"));
  ASSERT_TRUE(node.on_fault("r"));
  ASSERT_TRUE(node.on_loaded("r", "here"));
  EXPECT_TRUE(node.on_deposed("r"));
  ASSERT_TRUE(node.on_loaded("r", "here"));
  EXPECT_FALSE(node.on_deposed("r"));
}

TEST(Ownership, HandsOverARunThatHasLostItsKey) {
  ownership node = hosting_one_run();
  node.on_open_runs({{"r", {"key", "second"}}});
  EXPECT_THAT(node.flush(introduced).hand_overs, IsEmpty());
  node.on_open_runs({{"r", {"third"}}});
  EXPECT_THAT(node.flush(introduced).hand_overs, ElementsAre("r"));
}

TEST(Ownership, TheLastNodeToDrainKeepsItsRunsUntilItsWorkerIsIdle) {
  ownership node = hosting_one_run();
  node.drain();
  node.on_worker(false);
  EXPECT_THAT(node.flush(introduced).hand_overs, IsEmpty());
  node.on_worker(true);
  const ownership::effects idle = node.flush(introduced);
  EXPECT_THAT(idle.hand_overs, ElementsAre("r"));
  EXPECT_FALSE(idle.has_drained);
  node.forget("r");
  EXPECT_TRUE(node.flush(introduced).has_drained);
}

TEST(Ownership, ADrainingNodeHandsOverAtOnceToASuccessor) {
  ownership node = hosting_one_run();
  pb::Presence successor;
  successor.set_node("there");
  node.on_presence(successor, introduced);
  node.drain();
  node.on_worker(false);
  EXPECT_THAT(node.flush(introduced).hand_overs, ElementsAre("r"));
}

}  // namespace
}  // namespace mkfan
