#include "actors/node/local_peers.hpp"

#include <gtest/gtest.h>

#include <deque>

#include "base/os/random.hpp"

namespace mkfan {
namespace {

using sharers = std::map<std::string, std::size_t>;

class one_provider final : public backend_factory {
public:
  explicit one_provider(provider_config provider) : provider_{std::move(provider)} {}
  tl::expected<run_backends, std::string> accept(const pb::Needs& /*needs*/) override {
    return run_backends{.routes = {{provider_}}};
  }

private:
  provider_config provider_;
};

/// At an address of its own, because the roster is the whole computer's.
provider_config limited_provider() {
  return {.name = "p",
          .base_url = "https://models.test/" + std::to_string(secure_random()),
          .limits = {.requests_per_minute = 60}};
}

void add_node(std::deque<local_peers>& nodes, const provider_config& provider) {
  ASSERT_TRUE(nodes.emplace_back(std::make_shared<one_provider>(provider)).accept({}).has_value());
}

TEST(LocalPeers, CountTheOthersThatCallTheSameProvider) {
  const provider_config provider = limited_provider();
  std::deque<local_peers> nodes;
  add_node(nodes, limited_provider());
  for (int i = 0; i < 20; ++i) {
    add_node(nodes, provider);
  }
  ASSERT_TRUE(nodes.back().accept({}).has_value());
  EXPECT_EQ(nodes[0].provider_sharers(), (sharers{{"p", 0}}));
  EXPECT_EQ(nodes[1].provider_sharers(), (sharers{{"p", 19}}));
  nodes.pop_back();
  EXPECT_EQ(nodes[1].provider_sharers(), (sharers{{"p", 18}}));
}

TEST(LocalPeers, LeaveOutARunWithoutLimits) {
  provider_config provider = limited_provider();
  std::deque<local_peers> nodes;
  add_node(nodes, provider);
  provider.limits = {};
  add_node(nodes, provider);
  EXPECT_EQ(nodes[0].provider_sharers(), (sharers{{"p", 0}}));
  EXPECT_EQ(nodes[1].provider_sharers(), sharers{});
}

}  // namespace
}  // namespace mkfan
