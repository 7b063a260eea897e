#include "runtime/schedule/cut_watch.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace mkfan {
namespace {

using finding = cut_watch::finding;

/// A server that keeps `kept` tokens of a prompt that is over its window, and a client that probes it.
struct watched_server {
  std::int64_t window = 0;
  std::int64_t kept = 0;
  std::int64_t bytes_per_token = 4;
  cut_watch watch;
  int probes = 0;

  [[nodiscard]] prompt_count count(std::size_t bytes) const {
    const std::int64_t tokens = static_cast<std::int64_t>(bytes) / bytes_per_token;
    return {bytes, tokens > window ? kept : tokens};
  }

  finding ask(std::size_t bytes) {
    const finding found = watch.observe(count(bytes));
    probes += found == finding::doubtful ? 1 : 0;
    return found == finding::doubtful ? watch.probed(count(bytes), count(bytes + bytes / 4)) : found;
  }
};

RC_GTEST_PROP(CutWatch, NoPromptThatLostHalfPasses, ()) {
  watched_server server{.window = 4096, .kept = 2050};
  for (const std::size_t bytes :
       *rc::gen::container<std::vector<std::size_t>>(rc::gen::inRange<std::size_t>(1, 60'000))) {
    const std::int64_t tokens = static_cast<std::int64_t>(bytes) / 4;
    const finding found = server.ask(bytes);
    RC_ASSERT(found == (tokens > 4096 ? finding::cut : finding::whole) || std::abs(tokens - 2050) <= 2);
  }
  RC_ASSERT(server.watch.cuts().size() <= 1);
}

TEST(CutWatch, TwoLengthsWithOneCountGiveAwayAServerThatFillsItsWindow) {
  watched_server server{.window = 4000, .kept = 4000};
  EXPECT_EQ(server.ask(17'000), finding::whole);
  EXPECT_EQ(server.ask(20'000), finding::cut);
  EXPECT_EQ(server.watch.cuts().at(0).missed, 1);
  EXPECT_EQ(server.ask(17'000), finding::cut);
  EXPECT_EQ(server.ask(12'000), finding::whole);
  EXPECT_EQ(server.probes, 1);
}

TEST(CutWatch, SoDoesOneCountThatIsAUsualWindow) {
  EXPECT_EQ((watched_server{.window = 4096, .kept = 4095}.ask(17'000)), finding::cut);
}

TEST(CutWatch, AProbeOfBlanksClearsNoPromptOfMoreTokens) {
  cut_watch watch;
  EXPECT_EQ(watch.probed({54'000, 1800}, {67'500, 7000}), finding::whole);
  EXPECT_EQ(watch.observe({60'000, 8000}), finding::doubtful);
}

TEST(CutWatch, DenseTextIsProbedAgainOnlyWhenItIsLonger) {
  watched_server server{.window = 4096, .kept = 2050, .bytes_per_token = 9};
  for (const std::size_t bytes : {12'000, 11'000, 14'000}) {
    EXPECT_EQ(server.ask(bytes), finding::whole);
  }
  EXPECT_EQ(server.probes, 1);
  EXPECT_EQ(server.ask(36'000), finding::whole);  // Its padded copy is cut, and it is not.
  EXPECT_EQ(server.ask(50'000), finding::cut);
  EXPECT_EQ(server.probes, 2);
}

TEST(CutWatch, AServerThatRefusesTheCopyCutsNothing) {
  EXPECT_EQ(cut_watch{}.probed({16'000, 2000}, {20'000, 0}), finding::whole);
}

}  // namespace
}  // namespace mkfan
