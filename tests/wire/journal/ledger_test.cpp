#include "wire/journal/ledger.hpp"

#include <gtest/gtest.h>

namespace mkfan {
namespace {

/// A session's totals, and what has changed among its permits. A token costs two billionths of a dollar.
struct posting {
  std::uint64_t session = 1;
  std::int64_t billed = 0;
  std::int64_t unconfirmed = 0;
  std::map<std::uint64_t, std::int64_t> granted;
  std::vector<std::uint64_t> settled;
  std::optional<std::int64_t> excess;
  bool gone = false;
};

void post(ledger& money, const posting& said) {
  pb::Accounted change;
  pb::Session& session = *change.mutable_session();
  session.set_id(said.session);
  session.set_node("node" + std::to_string(said.session));
  session.set_gone(said.gone);
  session.mutable_billed()->set_output_tokens(said.billed);
  session.mutable_billed()->set_nano_usd(2 * said.billed);
  session.mutable_unconfirmed()->set_input_tokens(said.unconfirmed);
  session.mutable_unconfirmed()->set_nano_usd(2 * said.unconfirmed);
  for (const auto& [id, tokens] : said.granted) {
    pb::Permit& permit = *session.add_permits();
    permit.set_id(id);
    permit.set_tokens(tokens);
    permit.set_nano_usd(2 * tokens);
  }
  if (said.excess) {
    raise_excess(*session.mutable_excesses(), "model", {*said.excess, 2 * *said.excess});
  }
  change.mutable_settled()->Assign(said.settled.begin(), said.settled.end());
  money.apply(std::move(change));
  EXPECT_EQ(money.committed().nano_usd, 2 * money.committed().tokens) << "dollars and tokens have come apart";
}

ledger ledger_of(std::initializer_list<posting> postings) {
  ledger money;
  for (const posting& each : postings) {
    post(money, each);
  }
  return money;
}

TEST(Ledger, ARepeatedTotalCountsOnce) {
  const ledger money =
      ledger_of({{.billed = 10}, {.billed = 10}, {.billed = 25}, {.session = 2, .billed = 5}});
  EXPECT_EQ(cost_of(money.billed()).tokens, 30);
}

TEST(Ledger, APermitCountsAtItsWorstCaseUntilItsBillTakesItsPlace) {
  ledger money = ledger_of({{.granted = {{1, 100}, {2, 200}}}});
  EXPECT_EQ(money.committed().tokens, 300);
  post(money, {.billed = 15, .settled = {1}});
  EXPECT_EQ(money.committed().tokens, 215);
  EXPECT_EQ(money.live_permits(), 1U);
  EXPECT_EQ(money.unconfirmed().tokens, 0);
}

TEST(Ledger, APermitIsFreedOnceAndOnlyByItsOwnSession) {
  const ledger money = ledger_of(
      {{.granted = {{1, 100}}}, {.session = 2, .granted = {{1, 70}}}, {.settled = {1}}, {.settled = {1, 9}}});
  EXPECT_EQ(money.committed().tokens, 70);
}

TEST(Ledger, ALostReplyCountsAgainstTheCapAndIsNotInTheBill) {
  const ledger money =
      ledger_of({{.granted = {{1, 100}}}, {.unconfirmed = 100, .settled = {1}}, {.unconfirmed = 100}});
  EXPECT_EQ(money.committed().tokens, 100);
  EXPECT_EQ(money.unconfirmed().tokens, 100);
  EXPECT_EQ(cost_of(money.billed()).tokens, 0);
}

TEST(Ledger, ALostNodesPermitsStaySpent) {
  ledger money = ledger_of({{.granted = {{1, 100}}}, {.session = 2, .granted = {{1, 70}}}});
  money.lose("node1");
  EXPECT_EQ(money.committed().tokens, 170);
  EXPECT_EQ(money.unconfirmed().tokens, 100);
  EXPECT_EQ(money.live_permits(), 1U);
  EXPECT_TRUE(money.has_live_session());
  money.lose();
  EXPECT_EQ(money.unconfirmed().tokens, 170);
  EXPECT_FALSE(money.has_live_session());
}

TEST(Ledger, ASessionThatComesBackSettlesWhatWasWrittenOff) {
  const ledger money = ledger_of({{.granted = {{1, 100}}}, {.gone = true}, {.billed = 15, .settled = {1}}});
  EXPECT_EQ(money.committed().tokens, 15);
  EXPECT_EQ(money.unconfirmed().tokens, 0);
}

TEST(Ledger, KeepsTheLargestExcessOfAnySession) {
  EXPECT_FALSE(find_excess(ledger_of({{}}).excesses(), "model"));
  const ledger money = ledger_of({{.excess = 40}, {.session = 2, .excess = 0}});
  EXPECT_EQ(find_excess(money.excesses(), "model").value().tokens, 40);
  EXPECT_FALSE(find_excess(money.excesses(), "another"));
}

TEST(Ledger, ASnapshotKeepsEverySum) {
  const ledger money = ledger_of({{.billed = 15, .unconfirmed = 30, .granted = {{1, 100}}, .excess = 40},
                                  {.session = 2, .granted = {{1, 70}}, .gone = true}});
  pb::Snapshot saved;
  money.save(saved);
  ledger loaded;
  for (const pb::Session& session : saved.sessions()) {
    pb::Accounted whole;
    *whole.mutable_session() = session;
    loaded.apply(whole);
  }
  EXPECT_EQ(loaded.committed().tokens, 215);
  EXPECT_EQ(loaded.unconfirmed().tokens, 100);
  EXPECT_EQ(loaded.live_permits(), 1U);
  EXPECT_EQ(find_excess(loaded.excesses(), "model").value().tokens, 40);
}

}  // namespace
}  // namespace mkfan
