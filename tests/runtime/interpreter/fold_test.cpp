#include <fmt/format.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "base/text.hpp"
#include "frontends/wording/wording.hpp"
#include "runtime/interpreter/frame_document.hpp"
#include "tests/runtime/interpreter/rig.hpp"

namespace mkfan {
namespace {

using testing::HasSubstr;

constexpr std::size_t small_prompt = 200;

/// The sum of the numbers that follow an `=`.
std::int64_t sum_in(const std::string& text) {
  std::int64_t sum = 0;
  for (std::size_t at = text.find('='); at != std::string::npos; at = text.find('=', at + 1)) {
    sum += std::strtol(text.c_str() + at + 1, nullptr, 10);
  }
  return sum;
}

/// Maps a row to its text and `=1`, and reduces by adding, so the result counts the rows that were seen.
call_result counting_model(const model_call& call) {
  const bool maps = call.user.starts_with("map");
  return {.text = maps ? split(call.user, '\n').at(1) + " =1" : "=" + std::to_string(sum_in(call.user)),
          .usage = {2, 1}};
}

rig counting_job(std::size_t rows, std::initializer_list<std::string_view> machines = {map_reduce}) {
  rig job{machines};
  job.top.context = {{"rows", numbered_rows(rows)}};
  job.top.rules = {.auto_budget = true, .value_chars = small_prompt};
  job.model = counting_model;
  return job;
}

std::size_t cuts_in(const rig& job) {
  return static_cast<std::size_t>(
      std::count_if(job.calls.begin(), job.calls.end(), [](const auto& call) { return !call.cuts.empty(); }));
}

constexpr std::string_view map_then_call = R"(
  machine: outer
  entry: map
  budget: 4
  states:
    map: {over: "{{rows}}", prompt: "map {{item}}", output: mapped, gates: [{when: otherwise, then: ok, to: use}]}
    use: {call: reducer, input: {all: "{{mapped}}"}, output: sum, gates: [{when: otherwise, then: ok, to: END}]}
)";
constexpr std::string_view reducer = R"(
  machine: reducer
  entry: pause
  budget: 4
  states:
    pause: {prompt: wait, output: unused, gates: [{when: otherwise, escalate: true, to: reduce}]}
    reduce: {prompt: "reduce {{all}}", output: sum, gates: [{when: otherwise, then: ok, to: END}]}
)";

TEST(Fold, TheReducerSeesEveryRowForOneStep) {
  rig job = counting_job(1000);
  const value result = job.run();
  const value& step = result["trace"].items().at(1);
  const std::vector<model_call> asked = job.asked_for("reduce");
  EXPECT_EQ(result["result"], "=1000");
  EXPECT_EQ(step["step"], 1001);
  EXPECT_EQ(step["fold"], (value_map{{"items", 1000}, {"calls", asked.size()}, {"levels", 3}}));
  EXPECT_EQ(step["cost"]["output_tokens"], asked.size());
  EXPECT_EQ(cuts_in(job), 0);
  EXPECT_THAT(asked.front().system, HasSubstr("one part of a longer list"));
  EXPECT_THAT(asked.back().system, HasSubstr("partial result"));
  EXPECT_THAT(asked.front().user, testing::StartsWith("reduce <data-"));
}

TEST(Fold, AListThatFitsIsLeftAlone) {
  rig job = counting_job(3);
  EXPECT_TRUE(job.run()["trace"].items().at(1)["fold"].is_null());
  EXPECT_EQ(job.asked_for("reduce").size(), 1);
}

TEST(Fold, FollowsAListIntoACallee) {
  EXPECT_EQ(counting_job(100, {map_then_call, reducer}).run()["result"], "=100");
}

TEST(Fold, CoversEveryVisitThatAccumulated) {
  rig job = counting_job(50, {R"(
    machine: twice
    entry: first
    budget: 4
    states:
      first: &map
        {over: "{{rows}}", prompt: "map {{item}}", output: all, accumulate: true,
         gates: [{when: otherwise, then: ok, to: second}]}
      second: {<<: *map, gates: [{when: otherwise, then: ok, to: reduce}]}
      reduce: {prompt: "reduce {{all}}", output: sum, gates: [{when: otherwise, then: ok, to: END}]}
  )"});
  EXPECT_EQ(job.run()["result"], "=100");
}

TEST(Fold, StillHappensAfterACheckpoint) {
  const auto resumed = [](rig& job) {
    EXPECT_EQ(job.run()["status"], "suspended");
    for (const frame& each : job.frames) {
      job.top.restored.push_back(frame_from_document(materialize(frame_to_document(each), job.stored)));
    }
    job.top.restored.back().waiting_for.reset();
    job.top.cost_budget.reset();
    return job.run()["result"];
  };
  rig out_of_tokens = counting_job(100);
  out_of_tokens.top.cost_budget = 10;
  out_of_tokens.top.rules.suspend_on_budget = true;
  EXPECT_EQ(resumed(out_of_tokens), "=100");

  rig inside_callee = counting_job(100, {map_then_call, reducer});
  inside_callee.top.rules.suspend_on_escalate = true;
  EXPECT_EQ(resumed(inside_callee), "=100");
}

TEST(Fold, HaltsWhenThePartialResultsDoNotShrink) {
  rig job = counting_job(100);
  job.model = [](const model_call& call) {
    return call.user.starts_with("map") ? counting_model(call) : call_result{.text = std::string(150, 'x')};
  };
  EXPECT_EQ(job.run()["error"], "fold-stalled");
  EXPECT_THAT(command_line_wording(job.ended.hint), HasSubstr("--prompt-value-chars"));
  EXPECT_LT(job.asked_for("reduce").size(), 20);
}

TEST(Fold, AFailedPartHaltsTheRun) {
  rig job = counting_job(100);
  job.model = [](const model_call& call) {
    const bool refuses = call.user.find("row 42 =1") != std::string::npos;
    return refuses ? call_result{.status = call_status::refused} : counting_model(call);
  };
  const value result = job.run();
  EXPECT_EQ(result["error"], "refusal");
  EXPECT_EQ(result["at"], "reduce");
}

TEST(Overflow, TwoLongListsInOnePromptHalt) {
  rig job = counting_job(100, {R"(
    machine: two
    entry: first
    budget: 4
    states:
      first: {over: "{{rows}}", prompt: "map {{item}}", output: a, gates: [{when: otherwise, then: ok, to: second}]}
      second: {over: "{{rows}}", prompt: "map {{item}}", output: b, gates: [{when: otherwise, then: ok, to: reduce}]}
      reduce: {prompt: "{{a}} {{b}}", output: sum, gates: [{when: otherwise, then: ok, to: END}]}
  )"});
  EXPECT_EQ(job.run()["error"], "prompt-overflow");
  EXPECT_THAT(command_line_wording(job.ended.hint), testing::AllOf(HasSubstr("{{a}}"), HasSubstr("{{b}}")));
  EXPECT_TRUE(job.asked_for("reduce").empty());
}

TEST(Overflow, TheHostMayHaltClipOrLiftTheCut) {
  rig job = counting_job(100);
  job.top.rules.on_overflow = overflow_policy::halt;
  EXPECT_EQ(job.run()["error"], "prompt-overflow");

  job.top.rules.on_overflow = overflow_policy::clip;
  EXPECT_LT(sum_in(job.run()["result"].text()), 20);
  EXPECT_THAT(job.calls.back().cuts, testing::ElementsAre("{{mapped}}"));

  job.top.rules.value_chars = 0;
  EXPECT_EQ(job.run()["result"], "=100");
  EXPECT_EQ(job.asked_for("reduce").size(), 1);
}

/// `reduce` is the state after `map`, but for its output and its gates.
rig reducing_job(std::size_t rows, std::string_view reduce,
                 std::string_view map = R"(over: "{{rows}}", prompt: "map {{item}}")") {
  const std::string top = fmt::format(R"(
    machine: top
    entry: map
    states:
      map: {{{}, output: mapped, gates: [{{when: otherwise, then: ok, to: reduce}}]}}
      reduce: {{{}, output: sum, gates: [{{when: otherwise, then: ok, to: END}}]}}
  )",
                                      map, reduce);
  return counting_job(rows, {top, reducer, R"(
    machine: mapper
    entry: map
    states:
      map: {over: "{{rows}}", prompt: "map {{item}}", output: all, gates: [{when: otherwise, then: ok, to: END}]}
  )"});
}

std::size_t longest_prompt(const rig& job) {
  std::size_t longest = 0;
  for (const model_call& call : job.asked_for("reduce")) {
    longest = std::max(longest, call.user.size());
  }
  return longest;
}

TEST(Fold, TakesSamples) {
  rig job = reducing_job(0, R"(prompt: "reduce {{mapped}}")", R"(sample: 100, prompt: "map\nvote")");
  EXPECT_EQ(job.run()["result"], "=100");
  EXPECT_LT(longest_prompt(job), 2 * small_prompt);
}

TEST(Fold, TakesNestedResults) {
  for (const std::size_t lists : {1, 3}) {
    rig job = reducing_job(0, R"(prompt: "reduce {{mapped}}")",
                           R"(over: "{{rows}}", call: mapper, input: {rows: "{{item}}"})");
    job.top.context = {{"rows", value_list(lists, numbered_rows(100))}};
    EXPECT_EQ(job.run()["result"], "=" + std::to_string(100 * lists));
    EXPECT_LT(longest_prompt(job), 2 * small_prompt);
  }
}

TEST(Fold, HappensInEachBranchOfAReducerThatFansOut) {
  rig sampled = reducing_job(100, R"(sample: 2, prompt: "reduce {{mapped}}")");
  EXPECT_EQ(sampled.run()["result"], (value_list{"=100", "=100"}));
  EXPECT_LT(longest_prompt(sampled), 2 * small_prompt);

  rig each = reducing_job(0, R"(over: "{{mapped}}", prompt: "reduce {{item}} of {{index}}")",
                          R"(over: "{{rows}}", call: mapper, input: {rows: "{{item}}"})");
  each.top.context = {{"rows", value_list{numbered_rows(100), numbered_rows(60)}}};
  EXPECT_EQ(each.run()["result"], (value_list{"=100", "=60"}));
  EXPECT_LT(longest_prompt(each), 2 * small_prompt);
  EXPECT_THAT(each.asked_for("reduce").front().user, testing::EndsWith(" of 0"));
}

TEST(Whole, AnyOtherValueIsNotCut) {
  rig in_input = reducing_job(100, R"(call: reducer, input: {all: "Rows: {{mapped}}"})");
  EXPECT_EQ(in_input.run()["result"], "=100");

  rig given = reducing_job(0, R"(prompt: "reduce {{list}} {{text}}")");
  given.top.context.set("list", given.stored.store(value_list(500, "=1"), 10));
  given.top.context.set("text", std::string(30'000, '.') + "=7");
  EXPECT_EQ(given.run()["result"], "=507");
  EXPECT_EQ(cuts_in(given), 0);
}

TEST(Whole, OneThatNoModelCouldReadHaltsWithNoCall) {
  rig job = reducing_job(0, R"(prompt: "reduce {{list}}")");
  job.top.context.set("list", value_list(17, std::string(1U << 20, '.')));
  EXPECT_EQ(job.run()["error"], "prompt-overflow");
  EXPECT_TRUE(job.calls.empty());
}

/// Refuses a prompt of more than `window` bytes.
std::function<call_result(const model_call&)> narrow(std::size_t window,
                                                     std::function<call_result(const model_call&)> model) {
  return [window, model = std::move(model)](const model_call& call) {
    return call.user.size() > window
               ? call_result{.status = call_status::failed, .text = "too long", .too_long = true}
               : model(call);
  };
}

RC_GTEST_PROP(Fold, MakesSmallerGroupsForASmallerWindow, ()) {
  const auto rows = *rc::gen::inRange<std::size_t>(1, 400);
  rig job = counting_job(rows);
  job.top.rules.value_chars = *rc::gen::element<std::size_t>(300, 2000, 20'000);
  job.model = narrow(*rc::gen::inRange<std::size_t>(150, 1000), counting_model);
  RC_ASSERT(job.run()["result"] == value{"=" + std::to_string(rows)});
}

TEST(Fold, ARowThatNeverFitsHaltsItWithAHint) {
  rig job = counting_job(8);
  job.model = [](const model_call& call) {
    return call.user.starts_with("map") ? counting_model(call) : narrow(0, counting_model)(call);
  };
  EXPECT_EQ(job.run()["error"], "provider-error: too long");
  EXPECT_THAT(command_line_wording(job.ended.hint), HasSubstr("context window"));
}

TEST(Fold, IsNotHalvedWhenTheRestOfThePromptIsTooLong) {
  rig job = reducing_job(10, R"(prompt: "reduce {{policy}} {{mapped}}")");
  job.top.context.set("policy", std::string(5000, '.'));
  job.model = narrow(1000, counting_model);
  EXPECT_EQ(job.run()["error"], "provider-error: too long");
  EXPECT_EQ(job.asked_for("reduce").size(), 1);
}

constexpr std::string_view map_then_judge = R"(
  machine: judged
  entry: map
  states:
    map:
      over: "{{rows}}"
      prompt: "map {{item}}"
      output: mapped
      gates: [{when: "one is {{bad}}", fail: true}, {when: otherwise, then: ok, to: END}]
)";

/// Notes and verdicts pass on whether their part, and not the background, has the row `bad`.
rig judged_job(std::size_t rows, const std::string& bad) {
  rig job = counting_job(rows, {map_then_judge});
  job.model = [bad](const model_call& call) {
    if (!call.is_judge()) {
      return counting_model(call);
    }
    const bool found = call.user.substr(0, call.user.find("</data-")).find(bad) != std::string::npos;
    const bool decides = call.system == wording::judge_system();
    return call_result{.text = decides ? (found ? "1" : "2") : (found ? bad : "fine"), .usage = {2, 1}};
  };
  return job;
}

TEST(Gates, AJudgeOfAFanOutWeighsEveryRow) {
  for (const char* bad : {"row 0 =1", "row 333 =1", "row 599 =1"}) {
    EXPECT_EQ(judged_job(600, bad).run()["error"], "gate-fail");
  }
  rig job = judged_job(600, "row 600 =1");
  const value step = job.run()["trace"].items().at(0);
  EXPECT_EQ(step["gate_via"], "otherwise");
  EXPECT_EQ(step["cost"]["output_tokens"], job.calls.size());
  EXPECT_THAT(job.asked_for("map").at(600).user, HasSubstr("1. one is {{bad}}"));
}

TEST(Gates, AJudgeWithASmallWindowTakesNotesToo) {
  rig job = judged_job(200, "row 77 =1");
  job.top.rules.value_chars = 20'000;
  job.model = narrow(5000, job.model);
  EXPECT_EQ(job.run()["error"], "gate-fail");
}

TEST(Chunks, StoredListsGiveTheSameRunWithFewAtHand) {
  const value expected = counting_job(2000).run();
  rig job = counting_job(0);
  job.per_chunk = 10;
  job.top.context = {{"rows", job.stored.store(numbered_rows(2000), 10)}};
  EXPECT_EQ(job.run(), expected);
  EXPECT_THAT(job.most_chunks_held, testing::AllOf(testing::Gt(0), testing::Lt(10)));
}

std::set<std::string> groups_of(const value_list& rows, std::size_t limit) {
  std::set<std::string> groups;
  for (const value& range : group_cutter{limit}.cut(rows, no_chunks())) {
    groups.insert(to_json(fold_slice(rows, range, no_chunks())));
  }
  return groups;
}

/// Cuts fall back into step by chance, so only the mean is bounded. Groups of a fixed size would all shift.
TEST(GroupCutter, AnInsertedRowDisturbsFewGroups) {
  const value_list rows = numbered_rows(2000);
  const std::set<std::string> before = groups_of(rows, 500);
  ASSERT_GT(before.size(), 60);
  constexpr std::ptrdiff_t trials = 20;
  std::ptrdiff_t disturbed = 0;
  for (std::ptrdiff_t trial = 0; trial < trials; ++trial) {
    value_list changed = rows;
    changed.insert(changed.begin() + trial * 50, "a new row, and a longer one");
    const std::set<std::string> after = groups_of(changed, 500);
    disturbed +=
        std::count_if(after.begin(), after.end(), [&](const auto& each) { return !before.contains(each); });
  }
  EXPECT_LE(disturbed / trials, std::ssize(before) / 10);
}

RC_GTEST_PROP(GroupCutter, GroupsAreConsecutiveAndEachFitsOrIsOneItem, ()) {
  const auto rows = *rc::gen::container<value_list>(any_value(1));
  const auto limit = *rc::gen::inRange<std::size_t>(1, 300);
  value next = 0;
  for (const value& range : group_cutter{limit}.cut(rows, no_chunks())) {
    const value slice = fold_slice(rows, range, no_chunks());
    RC_ASSERT(range.items().at(0) == next);
    RC_ASSERT(!slice.items().empty());
    RC_ASSERT(slice.items().size() == 1 || !format_value(slice, no_chunks(), limit).cut);
    next = range.items().at(1);
  }
  RC_ASSERT(next == value{rows.size()});
}

}  // namespace
}  // namespace mkfan
