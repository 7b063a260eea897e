#include <gmock/gmock.h>

#include "actors/supervisor/admission.hpp"
#include "wire/codec/advice.hpp"

namespace mkfan::supervising {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

/// Admission for two sessions, whose every call has a worst case of 100 tokens and 1,000 billionths of a
/// dollar.
class Admission : public testing::Test {
protected:
  Admission() {
    report(1);
    report(2);
  }

  void limit(const std::function<void(pb::Limits&)>& change) {
    recorder_.record([&](pb::Record& out) { change(*out.mutable_tuned()); });
  }

  void cap(std::int64_t tokens) {
    limit([&](pb::Limits& limits) { limits.set_max_tokens(tokens); });
  }

  void ask(std::uint64_t session, std::initializer_list<std::uint64_t> permits, const char* model = "model") {
    for (const std::uint64_t id : permits) {
      pb::Ask wanted;
      wanted.set_model(model);
      wanted.set_expected_tokens(50);
      wanted.mutable_permit()->set_id(id);
      wanted.mutable_permit()->set_tokens(100);
      wanted.mutable_permit()->set_nano_usd(1000);
      admission_.ask(session, wanted);
    }
  }

  /// Sends the session's totals.
  void report(std::uint64_t session, std::initializer_list<std::uint64_t> settled = {}, pb::Sync sync = {}) {
    totals[session].set_id(session);
    *sync.mutable_session() = totals[session];
    sync.mutable_settled()->Assign(settled.begin(), settled.end());
    admission_.settle(sync);
  }

  void bill(std::uint64_t session, std::initializer_list<std::uint64_t> settled, std::int64_t tokens) {
    totals[session].mutable_billed()->set_output_tokens(totals[session].billed().output_tokens() + tokens);
    raise_excess(*totals[session].mutable_excesses(), "model", {std::max<std::int64_t>(0, tokens - 100)});
    report(session, settled);
  }

  /// A cap, under which the model has billed a call of 10 tokens.
  void cap_known_model(std::int64_t tokens) {
    cap(tokens);
    bill(1, {}, 10);
  }

  std::vector<std::uint64_t> granted(std::uint64_t session) {
    admission_.grant(now);
    pb::Orders orders;
    admission_.collect(session, orders);
    return {orders.permits().begin(), orders.permits().end()};
  }

  [[nodiscard]] std::int64_t committed() const { return recorder_.state().money().committed().tokens; }
  [[nodiscard]] const pb::Stop& stop() const { return recorder_.head().stop(); }

  recorder recorder_{{.id = "run"}, "owner"};
  admission admission_{recorder_};
  std::map<std::uint64_t, pb::Session> totals;
  instant now = 1h;
};

TEST_F(Admission, GrantsInOrderUntilOneCallPassesTheCap) {
  cap_known_model(250);
  ask(2, {1});
  ask(1, {1, 2, 3});
  EXPECT_THAT(granted(1), ElementsAre(1, 2));
  EXPECT_THAT(granted(2), ElementsAre(1));
  EXPECT_EQ(committed(), 310);
  EXPECT_TRUE(admission_.waits_for_cap());
  EXPECT_EQ(admission_.next_wake(), never);
}

TEST_F(Admission, ACapInDollarsHoldsAsOneInTokensDoes) {
  limit([](pb::Limits& limits) { limits.set_max_nano_usd(2000); });
  bill(1, {}, 10);
  ask(1, {1, 2, 3});
  EXPECT_THAT(granted(1), ElementsAre(1, 2));
}

TEST_F(Admission, WaitsForBillsBeforeItStopsTheRun) {
  cap_known_model(110);
  ask(1, {1, 2, 3});
  EXPECT_THAT(granted(1), ElementsAre(1));
  EXPECT_EQ(stop().error(), "");
  bill(1, {1}, 20);
  EXPECT_THAT(granted(1), ElementsAre(2));
  bill(1, {2}, 80);
  EXPECT_THAT(granted(1), IsEmpty());
  EXPECT_EQ(stop().error(), "cost-exhausted");
}

TEST_F(Admission, EachModelsFirstCallGoesAlone) {
  cap(10'000);
  ask(1, {1, 2, 3});
  ask(1, {4, 5}, "another");
  EXPECT_THAT(granted(1), ElementsAre(1));
  EXPECT_THAT(granted(1), IsEmpty());
  bill(1, {1}, 10);
  EXPECT_THAT(granted(1), ElementsAre(2, 3));
  bill(1, {2, 3}, 20);
  EXPECT_THAT(granted(1), ElementsAre(4));
}

TEST_F(Admission, ACallThatBroughtNoBillLeavesTheNextAloneToo) {
  cap(10'000);
  ask(1, {1, 2, 3});
  EXPECT_THAT(granted(1), ElementsAre(1));
  report(1, {1});
  EXPECT_THAT(granted(1), ElementsAre(2));
}

TEST_F(Admission, EverySessionReservesTheLargestExcess) {
  cap(1000);
  bill(1, {}, 400);
  ask(2, {1, 2, 3});
  EXPECT_THAT(granted(2), ElementsAre(1, 2));
  EXPECT_EQ(committed(), 1200);
}

TEST_F(Admission, LostRepliesUseUpTheCapAndTheHintSaysSo) {
  cap_known_model(110);
  ask(1, {1, 2});
  EXPECT_THAT(granted(1), ElementsAre(1));
  totals[1].mutable_unconfirmed()->set_input_tokens(100);
  report(1, {1});
  EXPECT_THAT(granted(1), IsEmpty());
  EXPECT_EQ(decode_hint(stop()), advise("token-cap-unconfirmed", {{"tokens", 100}}));
}

TEST_F(Admission, ALostSessionsPermitsStaySpentAndItsRequestsAreDropped) {
  cap_known_model(110);
  ask(1, {1, 2});
  EXPECT_THAT(granted(1), ElementsAre(1));
  admission_.write_off(1);
  EXPECT_FALSE(admission_.waits_for_cap());
  ask(2, {1});
  EXPECT_THAT(granted(2), IsEmpty());
  EXPECT_EQ(stop().error(), "cost-exhausted");
}

TEST_F(Admission, AGoodbyeFreesAGrantThatItCrossed) {
  cap_known_model(1000);
  ask(1, {1});
  admission_.grant(now);
  totals[1].set_gone(true);
  report(1);
  EXPECT_EQ(committed(), 10);
}

TEST_F(Admission, ASessionThatJoinsAgainKeepsOnlyThePermitsThatItLists) {
  cap_known_model(1000);
  ask(1, {1, 2, 3});
  admission_.grant(now);
  pb::Sync again;
  again.mutable_joining()->add_permits(2);
  report(1, {}, again);
  EXPECT_EQ(committed(), 110);
}

TEST_F(Admission, AStoppingRunGrantsNothing) {
  ask(1, {1});
  recorder_.stop(pb::SUSPENDED, "paused");
  EXPECT_THAT(granted(1), IsEmpty());
}

TEST_F(Admission, APaceSpacesCallsAndReservesNothing) {
  limit([](pb::Limits& limits) { limits.set_rpm(6); });
  ask(1, {1, 2, 3});
  EXPECT_THAT(granted(1), ElementsAre(1));
  now = admission_.next_wake();
  EXPECT_THAT(granted(1), ElementsAre(2));
  EXPECT_NEAR(to_seconds(admission_.next_wake() - now), 10, 0.01);
  EXPECT_EQ(committed(), 0);
}

}  // namespace
}  // namespace mkfan::supervising
