#include <gmock/gmock.h>

#include <algorithm>

#include "client/inspect/list_sample.hpp"
#include "client/quality/score.hpp"

namespace mkfan {
namespace {

std::vector<std::uint64_t> drawn(std::uint64_t size, std::uint64_t length, std::uint64_t seed) {
  reservoir sample{size, seed};
  while (sample.offered() < length) {
    sample.offer();
  }
  return std::move(sample).places();
}

TEST(Reservoir, EachPairOfRowsIsAsLikelyAsAnyOther) {
  std::map<std::vector<std::uint64_t>, double> seen;
  for (std::uint64_t seed = 0; seed < 9000; ++seed) {
    ++seen[drawn(2, 10, seed)];
  }
  ASSERT_EQ(seen.size(), 45U);
  double chi_square = 0;
  for (const auto& [places, count] : seen) {
    chi_square += (count - 200) * (count - 200) / 200;
  }
  EXPECT_LT(chi_square, 78.7);  // One in a thousand, with 44 degrees of freedom.
}

TEST(Reservoir, ALargerSampleHoldsASmallerOne) {
  EXPECT_TRUE(std::ranges::includes(drawn(50, 1000, 7), drawn(20, 1000, 7)));
  EXPECT_THAT(drawn(5, 3, 7), testing::ElementsAre(0, 1, 2));
}

TEST(Reservoir, ItsChoicesAreThoseThatStoredRunsRelyOn) {
  EXPECT_THAT(drawn(4, 1000, 1), testing::ElementsAre(56, 209, 760, 920));
}

TEST(WilsonInterval, MatchesPublishedValues) {
  // Newcombe (1998), table I.
  EXPECT_NEAR(wilson_interval(81, 263).first, 0.2553, 1e-4);
  EXPECT_NEAR(wilson_interval(81, 263).second, 0.3662, 1e-4);
  EXPECT_EQ(wilson_interval(0, 20).first, 0);
  EXPECT_NEAR(wilson_interval(0, 20).second, 0.1611, 1e-4);
  EXPECT_EQ(wilson_interval(20, 20).second, 1);
}

bool same(const value& a, const value& b) {
  return label::of(a).identity == label::of(b).identity;
}

TEST(Label, SpellingDoesNotCount) {
  EXPECT_TRUE(same(" ÉTÉ\n", "été"));
  EXPECT_TRUE(same(1, "1"));
  EXPECT_TRUE(same(-1.0, "-1.00"));
  EXPECT_TRUE(same(true, "TRUE"));
  EXPECT_TRUE(same(value_map{{"a", 1}, {"b", "X"}}, value_map{{"b", "x"}, {"a", "1"}}));
}

TEST(Label, MeaningDoes) {
  EXPECT_FALSE(same("007", 7));
  EXPECT_FALSE(same("1.05", 1));
  EXPECT_FALSE(same("a b", "ab"));
  EXPECT_FALSE(same(value_list{1, 2}, value_list{2, 1}));
  EXPECT_NE(label::of(std::string(300, 'x') + "a").text, label::of(std::string(300, 'x') + "b").text);
}

TEST(PairTally, KeepsCountingKnownPairsOnceItIsFull) {
  pair_tally tally;
  for (std::size_t at = 0; at <= pair_tally::most_pairs; ++at) {
    tally.add({"gold", "gold"}, {std::to_string(at), "answer"}, "map/0");
  }
  tally.add({"gold", "gold"}, {"7", "answer"}, "map/1");
  EXPECT_TRUE(tally.is_partial());
  EXPECT_THAT(tally.commonest().front().examples, testing::ElementsAre("map/0", "map/1"));
}

}  // namespace
}  // namespace mkfan
