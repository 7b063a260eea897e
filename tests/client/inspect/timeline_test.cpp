#include "client/inspect/timeline.hpp"

#include <gtest/gtest.h>

namespace mkfan {
namespace {

class Timeline : public testing::Test {
protected:
  pb::Call& add_call(std::uint32_t ms) {
    pb::Call& call = *entry_.add_records()->mutable_advanced()->mutable_answer()->mutable_call();
    call.set_model("m");
    call.add_attempt_ms(ms);
    return call;
  }

  [[nodiscard]] value point() const {
    timeline history;
    history.add(entry_);
    return history.document()["points"].items().at(0);
  }

private:
  pb::Entry entry_;
};

TEST_F(Timeline, PercentilesAreWithinOnePercent) {
  for (std::uint32_t rank = 1; rank <= 1000; ++rank) {
    add_call(rank * 37);
  }
  EXPECT_NEAR(point()["p50_ms"].number_or(0), 500 * 37, 5 * 37);
  EXPECT_NEAR(point()["p95_ms"].number_or(0), 950 * 37, 9.5 * 37);
}

TEST_F(Timeline, OnlyTheProvidersLiveRepliesHaveALatency) {
  add_call(30'000).add_attempt_ms(80);
  for (int each = 0; each < 10; ++each) {
    add_call(5000).clear_model();
    add_call(1).set_cached(true);
    add_call(0).set_batched(true);
    add_call(2).set_status(pb::Call::FAILED);
  }
  EXPECT_EQ(point()["p50_ms"].integer_or(0), 80);
  EXPECT_EQ(point()["p95_ms"].integer_or(0), 80);
}

TEST_F(Timeline, APackCountsOnce) {
  for (int row = 0; row < 20; ++row) {
    add_call(9000).set_packed(20);
  }
  add_call(50);
  add_call(50);
  EXPECT_EQ(point()["calls"].integer_or(0), 3);
  EXPECT_EQ(point()["p50_ms"].integer_or(0), 50);
}

}  // namespace
}  // namespace mkfan
