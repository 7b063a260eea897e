#include <gmock/gmock.h>

#include "client/rewind/call_forecast.hpp"
#include "tests/simulation/audit.hpp"

namespace mkfan::simulation {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

/// One run of three rows, on one node to which nothing happens. Whenever it ends, its books must be right and
/// no prompt may have been answered twice; and once it has an outcome, that must be a sequential run's.
class Rewind : public testing::Test {
protected:
  /// How many calls each state made.
  using calls = std::map<std::string, int>;

  /// `ills` gives the fate of the prompts that hold a word.
  calls start(const std::string& machine, std::map<std::string, fate> ills) {
    home_.add_node(4);
    client_.emplace(home_, 1, machine,
                    value_list{value_list{"ant", "bee"}, value_list{"cow", "doe"}, value_list{"eel", "fox"}},
                    pb::Limits{});
    audit_.emplace(home_, *client_, audit::setting{.is_calm = true}, seen_);
    ills_ = std::move(ills);
    client_->treatment().fate_of = [this](const call_request& /*call*/, const std::string& prompt) {
      const auto ill = std::ranges::find_if(
          ills_, [&](const auto& each) { return prompt.find(each.first) != std::string::npos; });
      return ill != ills_.end() ? ill->second : fate::answered;
    };
    return run_to_end();
  }

  /// Retries once the prompts that hold `cured` are answered.
  calls retry(const std::string& cured, const std::string& only_cause = {}) {
    ills_.erase(cured);
    const run_reader before = client_->reader();
    planned = client_->rewind({.redo_failures = true, .only = {only_cause}});
    expected = forecast_plan({client_->stores(), "here"}, before, planned, {});
    return run_to_end();
  }

  calls run_to_end() {
    const calls before = client_->record().attempts;
    const auto has_ended = [&] {
      audit_->follow();
      return audit_->state().head().ended();
    };
    EXPECT_TRUE(home_.run_until(has_ended, 10min));
    audit_->check_books();
    if (audit_->state().head().has_root()) {
      client_->check_result();
    }
    calls made = client_->record().attempts;
    for (const auto& [state, count] : before) {
      made[state] -= count;
    }
    std::erase_if(made, [](const auto& each) { return each.second == 0; });
    return made;
  }

  [[nodiscard]] sim_client& client() { return *client_; }
  [[nodiscard]] std::uint64_t failures() const { return audit_->state().failures(); }

  rewind_plan planned;
  retry_forecast expected;

private:
  world home_{1};
  coverage seen_;
  std::optional<sim_client> client_;
  std::optional<audit> audit_;
  std::map<std::string, fate> ills_;
};

TEST_F(Rewind, BuysNothingWhenNothingFailed) {
  start("through_a_call", {});
  EXPECT_THAT(retry(""), IsEmpty());
  EXPECT_EQ(planned.redone, 0U);
}

TEST_F(Rewind, BuysOnlyTheFailedRow) {
  start("map_only", {{"cow", fate::refused}});
  EXPECT_THAT(retry("cow"), ElementsAre(Pair("map", 1)));
  EXPECT_EQ(planned.redone, 1U);
  EXPECT_EQ(expected.calls, 1U);
  EXPECT_EQ(failures(), 0U);
}

TEST_F(Rewind, KeepsTheOtherRowsOfALaterFanOut) {
  EXPECT_THAT(start("two_stages", {{"cow", fate::refused}}), ElementsAre(Pair("map", 3), Pair("polish", 2)));
  EXPECT_THAT(retry("cow"), ElementsAre(Pair("map", 1), Pair("polish", 1)));
  EXPECT_EQ(expected.calls, 2U);
}

TEST_F(Rewind, BuysAgainAStateThatReadsTheRedoneRow) {
  start("map_then_fold", {{"cow", fate::refused}});
  EXPECT_THAT(retry("cow"), ElementsAre(Pair("map", 1), Pair("sum", 1)));
  EXPECT_EQ(expected.calls, 2U);
  EXPECT_EQ(expected.later_calls, 1U);
}

TEST_F(Rewind, ReachesAFailureAtAnyDepthAndKeepsTheSamplesAfterIt) {
  start("through_a_call", {{"doe", fate::refused}});
  EXPECT_THAT(retry("doe"), ElementsAre(Pair("each", 1), Pair("join", 2)));  // The second is its judge.
  EXPECT_GE(expected.calls, 3U);
}

TEST_F(Rewind, KeepsTheCallsThatABranchMadeBeforeItFailed) {
  start("nested", {{"Join", fate::refused}});
  EXPECT_THAT(retry("Join"), ElementsAre(Pair("join", 6)));
  EXPECT_EQ(expected.calls, 6U);
}

TEST_F(Rewind, KeepsLaterRowsThroughARetryThatFailsAgain) {
  start("two_stages", {{"cow", fate::refused}});
  EXPECT_THAT(retry(""), ElementsAre(Pair("map", 1)));
  EXPECT_EQ(failures(), 1U);
  EXPECT_THAT(retry("cow"), ElementsAre(Pair("map", 1), Pair("polish", 1)));
}

TEST_F(Rewind, KeepsLaterRowsThroughARetryThatIsStoppedAndRewoundAgain) {
  start("two_stages", {{"cow", fate::refused}});
  client().rewind({.redo_failures = true});
  client().pause();
  run_to_end();
  EXPECT_THAT(retry("cow"), ElementsAre(Pair("map", 1), Pair("polish", 1)));
}

TEST_F(Rewind, LeavesTheFailuresOfAnotherCause) {
  start("two_stages", {{"cow", fate::refused}, {"eel", fate::server_error}});
  EXPECT_THAT(retry("eel", "HTTP 500"), ElementsAre(Pair("map", 1), Pair("polish", 1)));
  EXPECT_EQ(planned.redone, 1U);
  EXPECT_EQ(failures(), 1U);
}

TEST_F(Rewind, RunsAToolOnlyForTheRedoneRows) {
  start("effects", {{"Draft 1", fate::refused}});
  EXPECT_THAT(retry("Draft 1"), ElementsAre(Pair("draft", 1), Pair("send", 1)));
}

}  // namespace
}  // namespace mkfan::simulation
