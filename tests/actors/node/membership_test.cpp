#include "actors/node/membership.hpp"

#include <gtest/gtest.h>

#include "tests/simulation/sim_client.hpp"
#include "tests/simulation/sim_node.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;
using simulation::sim_node;

constexpr std::size_t coordinators = membership::most_coordinators;

/// Simulated nodes of one slot each, which have had time to meet.
struct crowd {
  explicit crowd(std::size_t nodes) {
    for (std::size_t each = 0; each < nodes; ++each) {
      world.add_node(1);
      pass(10ms);
    }
    pass(simulation::world::lease);
  }

  void pass(duration span) {
    world.run_until([] { return false; }, span);
  }

  [[nodiscard]] simulation::traffic presence_within(duration span) {
    world.presence = {};
    pass(span);
    return world.presence;
  }

  [[nodiscard]] std::vector<sim_node*> coordinating() const {
    std::vector<sim_node*> nodes = world.live_nodes();
    std::erase_if(nodes, [](const sim_node* each) { return !each->cluster().hears_all(); });
    return nodes;
  }

  /// Returns once a node supervises it. It takes `seconds`, at least.
  [[nodiscard]] simulation::sim_client submit(std::size_t seconds) {
    value_list rows;
    for (std::size_t row = 0; row < 20 * seconds; ++row) {
      rows.emplace_back(value_list{fmt::format("row{}.", row)});
    }
    pb::Limits limits;
    limits.set_rpm(1200);
    simulation::sim_client client{world, 1, "map_only", rows, limits};
    EXPECT_TRUE(
        world.run_until([&] { return std::ranges::any_of(world.live_nodes(), &sim_node::supervises); }, 1s));
    return client;
  }

  void expect_to_finish(const simulation::sim_client& client) {
    for (int second = 0; second < 60 && !client.reader().head().ended(); ++second) {
      pass(1s);
    }
    client.check_result();
  }

  simulation::world world{1};
};

TEST(Membership, TrafficGrowsWithTheNodesAndNotWithTheirSquare) {
  constexpr std::size_t beats = 6;
  const simulation::traffic few = crowd{50}.presence_within(simulation::world::lease);
  const simulation::traffic many = crowd{200}.presence_within(simulation::world::lease);
  EXPECT_GE(many.deliveries, 200 * coordinators * beats);
  EXPECT_LE(many.deliveries, 200 * (2 * coordinators + 1) * beats);
  EXPECT_LT(many.deliveries, 5 * few.deliveries);
  EXPECT_LT(many.bytes, 5 * few.bytes);
}

TEST(Membership, TheNextNodeStepsInForALostCoordinatorAndNoOtherDoes) {
  crowd cluster{100};
  const std::size_t usual = cluster.presence_within(simulation::world::lease).deliveries;
  cluster.coordinating().front()->crash();
  EXPECT_LT(cluster.presence_within(simulation::world::lease).deliveries, 2 * usual);
  EXPECT_EQ(cluster.coordinating().size(), coordinators);
}

TEST(Membership, ARunIsTakenOverWhenEveryCoordinatorIsLost) {
  crowd cluster{30};
  const simulation::sim_client client = cluster.submit(3);
  cluster.pass(1s);
  std::ranges::for_each(cluster.coordinating(), &sim_node::crash);
  cluster.expect_to_finish(client);
  EXPECT_EQ(client.reader().head().epoch(), 2U);
  EXPECT_EQ(cluster.coordinating().size(), coordinators);
}

TEST(Membership, ARunIsHandedOverWithinALeaseWhenEveryCoordinatorDrains) {
  crowd cluster{30};
  const simulation::sim_client client = cluster.submit(5);
  const std::vector<sim_node*> leaving = cluster.coordinating();
  std::ranges::for_each(leaving, &sim_node::drain);
  const auto has_a_new_owner = [&] {
    return std::ranges::any_of(cluster.world.live_nodes(), [&](sim_node* each) {
      return each->supervises() && std::ranges::count(leaving, each) == 0;
    });
  };
  EXPECT_TRUE(cluster.world.run_until(has_a_new_owner, simulation::world::lease));
  cluster.expect_to_finish(client);
}

TEST(Membership, ADisplacedCoordinatorKeepsItsRun) {
  crowd cluster{10};
  std::ranges::for_each_n(cluster.world.live_nodes().begin(), 2, &sim_node::crash);
  cluster.pass(simulation::world::lease);
  const simulation::sim_client client = cluster.submit(8);
  for (std::size_t each = 0; each < coordinators; ++each) {  // "n10" to "n17" come before "n2" to "n9".
    cluster.world.add_node(1);
  }
  cluster.pass(2 * simulation::world::lease);
  ASSERT_EQ(cluster.coordinating().size(), coordinators + 1);
  cluster.expect_to_finish(client);
  EXPECT_EQ(client.reader().head().epoch(), 1U);
  cluster.pass(simulation::world::lease);
  EXPECT_EQ(cluster.coordinating().size(), coordinators);
}

TEST(Membership, EveryNodeKnowsHowManyOthersCallItsProvider) {
  crowd cluster{30};
  static_cast<void>(cluster.submit(10));
  cluster.pass(1s);
  const std::map<std::string, std::size_t> others{{simulation::sim_provider::config().name, 29}};
  for (const sim_node* each : cluster.world.live_nodes()) {
    EXPECT_EQ(each->cluster().provider_sharers(), others) << each->id();
  }
}

}  // namespace
}  // namespace mkfan
