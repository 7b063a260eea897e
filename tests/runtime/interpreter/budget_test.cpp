#include "frontends/wording/wording.hpp"
#include "tests/runtime/interpreter/rig.hpp"

namespace mkfan {
namespace {

using testing::HasSubstr;

constexpr std::string_view calls_map_reduce = R"(
  machine: caller
  entry: use
  budget: 2
  states:
    use: {call: map_reduce, input: {rows: "{{rows}}"}, output: out, gates: [{when: otherwise, then: ok, to: END}]}
)";

TEST(StepsFirst, AFanOutThatLeavesNoStepIsNotPaidFor) {
  rig job{map_reduce};
  job.top.context = {{"rows", numbered_rows(4)}};
  EXPECT_EQ(job.run()["error"], "budget-exhausted");
  EXPECT_TRUE(job.calls.empty());
  EXPECT_THAT(command_line_wording(job.ended.hint), HasSubstr("--budget 8 or --budget auto"));

  job.top.rules.top_budget = 8;
  EXPECT_EQ(job.run()["status"], "done");
}

TEST(StepsFirst, OneStepLeftIsEnough) {
  rig job{map_reduce};
  job.top.context = {{"rows", numbered_rows(3)}};
  EXPECT_EQ(job.run()["trace"].items().at(1)["step"], 4);
}

TEST(StepsFirst, AFanOutThatMayEndTheMachineRuns) {
  rig job{R"(
    machine: last
    entry: vote
    budget: 1
    states:
      vote: {sample: 5, prompt: p, output: votes, gates: [{when: otherwise, then: ok, to: END}]}
  )"};
  EXPECT_EQ(job.run()["result"].items().size(), 5);
}

TEST(StepsFirst, WithoutGuardsTheFanOutIsPaidForAndThenTheRunHalts) {
  rig job{map_reduce};
  job.top.context = {{"rows", numbered_rows(4)}};
  job.top.rules.guards.compat = true;
  EXPECT_EQ(job.run()["error"], "budget-exhausted");
  EXPECT_EQ(job.calls.size(), 4);
}

TEST(StepsFirst, SuspendsAtTheFanOutWhenThereIsACheckpoint) {
  rig job{map_reduce};
  job.top.context = {{"rows", numbered_rows(4)}};
  job.top.rules.suspend_on_budget = true;
  const value result = job.run();
  EXPECT_EQ(result["status"], "suspended");
  EXPECT_EQ(result["at"], "map");
  EXPECT_TRUE(job.frames.at(0).visits.empty());
}

TEST(StepsFirst, ANumberedBudgetIsTheTopMachinesAlone) {
  rig job{calls_map_reduce, map_reduce};
  job.top.context = {{"rows", numbered_rows(10)}};
  job.top.rules.top_budget = 1000;
  EXPECT_EQ(job.run()["error"], "call-failed: budget-exhausted");
  EXPECT_THAT(command_line_wording(job.ended.hint), testing::EndsWith("use --budget auto"));
}

TEST(AutoBudget, ReachesCallees) {
  rig job{calls_map_reduce, map_reduce};
  job.top.context = {{"rows", numbered_rows(10)}};
  job.top.rules.auto_budget = true;
  const value step = job.run()["trace"].items().at(0);
  EXPECT_EQ(step["step"], 1);
  EXPECT_EQ(step["sub_trace"].items().at(1)["step"], 11);
}

TEST(AutoBudget, PaysForTheFirstVisitOnlySoALoopStillEnds) {
  rig job{R"(
    machine: loop
    entry: vote
    budget: 12
    states:
      vote: {sample: 5, prompt: p, output: votes, gates: [{when: otherwise, then: ok, to: vote}]}
  )"};
  job.top.rules.auto_budget = true;
  const value result = job.run();
  EXPECT_EQ(result["error"], "budget-exhausted");
  EXPECT_EQ(result["diagnosis"], yaml("{most_visited_state: vote, visits: 3}"));
  EXPECT_FALSE(result.entries().contains("at"));
  EXPECT_EQ(job.calls.size(), 15);
}

}  // namespace
}  // namespace mkfan
