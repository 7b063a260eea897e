#include "actors/node/node.hpp"

#include <gtest/gtest.h>

#include <future>

#include "tests/actors/node/two_runs.hpp"

namespace mkfan {
namespace {

std::future<std::string> supervise_on(node& host, const simulation::sim_client& client) {
  const auto ended = std::make_shared<std::promise<std::string>>();
  host.supervise(client.run(), [ended](const std::string& trouble) { ended->set_value(trouble); });
  return ended->get_future();
}

std::string answer_until(std::future<std::string> ended, two_runs& runs, std::uint64_t uid) {
  while (ended.wait_for(std::chrono::milliseconds{1}) != std::future_status::ready) {
    runs.answer(uid);
  }
  return ended.get();
}

/// On several threads, whatever the cores, so that ThreadSanitizer sees actors change threads.
TEST(Node, OutlivesFaultsInOneRunAndBuysNothingTwice) {
  two_runs runs;
  runs.in_supervisor = {.first = 8, .times = 2};
  runs.in_branch.times = 1;
  {
    node_settings settings = runs.settings();
    settings.actor_threads = 4;
    node host{runs.ports(), runs.backends(), settings};
    std::future<std::string> bystander = supervise_on(host, runs.bystander);
    while (runs.calls_in_flight(two_runs::bystander_uid) == 0) {
      std::this_thread::yield();
    }
    EXPECT_EQ(answer_until(supervise_on(host, runs.victim), runs, two_runs::victim_uid), "");
    EXPECT_EQ(answer_until(std::move(bystander), runs, two_runs::bystander_uid), "");
  }
  EXPECT_EQ(runs.in_supervisor.times + runs.in_branch.times, 0);
  runs.victim.check_result();
  runs.bystander.check_result();
  EXPECT_EQ(runs.calls_made(two_runs::victim_uid), 2 * two_runs::rows);
  EXPECT_EQ(runs.calls_made(two_runs::bystander_uid), 2 * two_runs::rows);
  EXPECT_EQ(runs.head_of(runs.bystander).epoch(), 1U);
}

TEST(Node, EndsWithCallsInFlightAndIgnoresTheirReplies) {
  two_runs runs;
  {
    node host{runs.ports(), runs.backends(), runs.settings()};
    const std::future<std::string> abandoned = supervise_on(host, runs.victim);
    while (runs.calls_in_flight(two_runs::victim_uid) == 0) {
      std::this_thread::yield();
    }
  }
  EXPECT_TRUE(runs.answer(two_runs::victim_uid));
  EXPECT_FALSE(runs.head_of(runs.victim).ended());
}

}  // namespace
}  // namespace mkfan
