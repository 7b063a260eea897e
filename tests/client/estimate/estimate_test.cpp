#include "client/estimate/estimate.hpp"

#include <gmock/gmock.h>

#include <random>

#include "client/estimate/rows.hpp"
#include "client/project/machines.hpp"
#include "frontends/cli/views/estimate_report.hpp"
#include "frontends/wording/wording.hpp"
#include "runtime/value/json.hpp"
#include "tests/support/sequential_run.hpp"
#include "tests/support/values.hpp"
#include "workers/providers/sim.hpp"

namespace mkfan {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

constexpr const char* map_only = R"(
machine: top
entry: map
states:
  map: {over: "{{rows}}", prompt: "Label {{item.text}}", output: labels, gates: [{when: otherwise, then: ok, to: END}]})";

constexpr const char* map_reduce = R"(
machine: top
entry: map
budget: 4
states:
  map: {over: "{{rows}}", prompt: "Label {{item.text}}", output: labels, gates: [{when: otherwise, then: ok, to: sum}]}
  sum: {prompt: "Sum up {{labels}}", output: sum, gates: [{when: otherwise, then: ok, to: END}]})";

constexpr const char* map_call = R"(
machine: top
entry: map
states:
  map: {over: "{{rows}}", call: draft, input: {text: "{{item.text}}"}, output: all,
        gates: [{when: otherwise, then: ok, to: END}]})";

constexpr const char* judged_draft = R"(
machine: draft
entry: write
states:
  write:
    prompt: "Rewrite {{text}}"
    output: draft
    gates:
      - {when: it is good, then: ok, to: END}
      - {when: it is bad, repair: 2, to: write}
      - {when: otherwise, then: ok, to: END})";

class Estimate : public testing::Test {
protected:
  Estimate() {
    asked.top.rules.auto_budget = true;
    asked.routes.providers[0].tiers.fill({"m", {{"max_tokens", 100}}});
    asked.routes.providers[0].prices["m"] = {{.input = 1, .output = 10}};
  }

  void define(const value& document) {
    const machine built = build_machine(document);
    asked.top.machine = code.machines.empty() ? built.name : asked.top.machine;
    code.machines[built.name] = built;
  }
  void define_text(const char* source) { define(parse_yaml(source, "test.mkl").root); }

  /// Most are short, and a few are very long.
  value_list rows(std::size_t count) {
    value_list made;
    for (std::size_t index = 0; index < count; ++index) {
      made.emplace_back(value_map{{"text", words(20 + 20'000 / (1 + random() % 400))}});
    }
    return made;
  }

  std::string words(std::size_t bytes) {
    std::string text(bytes, 'a');
    std::generate(text.begin(), text.end(), [&] { return "abcdefg"[random() % 7]; });
    return text;
  }

  estimate estimated(chunk_source& chunks = no_chunks()) {
    asked.code = std::make_shared<const program>(code);
    return estimate_run(asked, chunks);
  }

  std::pair<double, double> calls() {
    const estimate found = estimated();
    return {found.low.calls, found.high.calls};
  }

  /// Runs the machine with judges and hooks that choose at random, and counts four bytes as a token.
  std::pair<demand, outcome> really_run(const value_map& inputs) {
    demand took;
    const auto answer = [&](const call_request& call) -> call_result {
      const auto* model = std::get_if<model_request>(&call.what);
      if (model == nullptr) {
        return {.text = random() % 2 == 0 ? "true" : "false"};
      }
      call_result reply = simulate_reply(asked.routes.providers[0], model->call);
      if (model->call.is_judge()) {
        reply.text = std::to_string(1 + random() % (model->call.conditions + 1));
      } else if (reply_bytes != 0) {
        reply.text = words(1 + random() % reply_bytes);
        reply.usage.output = 1 + std::ssize(reply.text) / 4;
      }
      const auto input = static_cast<double>(reply.usage.input);
      const auto output = static_cast<double>(reply.usage.output);
      took = took + demand{1, input, output, (input + 10 * output) / 1e6, 1, 1};
      return reply;
    };
    plan top = asked.top;
    top.context = inputs;
    const outcome ended = sequential_run{code, answer}.run(top);
    return {took, ended};
  }

  void expect_within(const estimate& range, const demand& took) {
    for (const auto field : {&demand::calls, &demand::input_tokens, &demand::output_tokens, &demand::usd}) {
      EXPECT_LE(range.low.*field, took.*field) << render(range, {});
      EXPECT_GE(range.high.*field, took.*field) << render(range, {});
    }
  }

  void run_pilot(std::size_t count) {
    pilot_fan_out measured{"top", "map"};
    for (const value& item : spread_by_length(asked.top.context["rows"], count, no_chunks())) {
      const auto [took, ended] = really_run({{"rows", value_list{item}}});
      measured.branches.push_back({item, list_reader{ended.result, no_chunks()}.at(0), took});
    }
    asked.pilot = {measured};
  }

  program code;
  estimate_request asked;
  std::size_t reply_bytes = 0;  ///< The most; 0 for the simulated model's own replies.
  std::mt19937 random{1};
};

TEST_F(Estimate, AMapTakesOneCallForEachStoredRow) {
  define_text(map_only);
  memory_chunks stored;
  const value_list items = rows(3000);
  asked.top.context.set("rows", stored.store(items, 100));
  const estimate range = estimated(stored);
  EXPECT_EQ(range.low.calls, 3000);
  EXPECT_EQ(range.high.calls, 3000);
  EXPECT_EQ(range.high.output_tokens, 3000 * 100);
  EXPECT_LT(range.high.input_tokens, 4 * range.low.input_tokens);
  EXPECT_THAT(range.warnings, IsEmpty());
  expect_within(range, really_run({{"rows", items}}).first);
}

TEST_F(Estimate, AnEmptyListIsFree) {
  define_text(map_only);
  asked.top.context.set("rows", value_list{});
  EXPECT_THAT(calls(), Pair(0, 0));
}

TEST_F(Estimate, CountsJudgesAndRepairsInSubMachines) {
  define_text(map_call);
  define_text(judged_draft);
  asked.top.context.set("rows", rows(50));
  EXPECT_THAT(calls(), Pair(50 * 2, 50 * 6));
}

TEST_F(Estimate, CountsTheRepairsOfASchema) {
  define_text(map_only);
  code.schemas.emplace(std::pair{"top", "map"}, json_schema{value_map{{"enum", value_list{"bug"}}}});
  asked.top.context.set("rows", rows(50));
  EXPECT_THAT(calls(), Pair(50, 150));
  expect_within(estimated(), really_run(asked.top.context).first);
}

TEST_F(Estimate, TheHighEndLeavesALoopInTimeForWhatFollows) {
  define_text(R"(
machine: top
entry: think
states:
  think: {prompt: p, output: o, max_visits: 3,
          gates: [{when: more, hook: more, then: ok, to: think}, {when: otherwise, then: ok, to: vote}]}
  vote: {prompt: p, sample: 10, output: o, gates: [{when: otherwise, then: ok, to: END}]})");
  EXPECT_THAT(calls(), Pair(11, 13));
}

TEST_F(Estimate, ALoopThatOnlyAHugeBudgetEndsIsNamed) {
  define_text(R"(
machine: top
entry: think
budget: 1000000
states:
  think: {prompt: p, output: o,
          gates: [{when: more, hook: more, then: ok, to: think}, {when: otherwise, then: ok, to: END}]})");
  EXPECT_THAT(estimated().warnings, ElementsAre(HasSubstr("'top' can loop")));
}

TEST_F(Estimate, FansOutOverAListInsideAReply) {
  define_text(R"(
machine: top
entry: plan
states:
  plan: {prompt: p, parse: json, output: plan, gates: [{when: otherwise, then: ok, to: work}]}
  work: {over: "{{plan.steps}}", prompt: "{{item}}", output: o, gates: [{when: otherwise, then: ok, to: END}]})");
  EXPECT_THAT(calls(), Pair(2, 21));
  EXPECT_THAT(estimated().assumptions, testing::Contains(HasSubstr("from 1 to 20 items")));
}

TEST_F(Estimate, HoldsAFoldOfAnyDepth) {
  define_text(map_reduce);
  asked.top.rules.value_chars = 1000;
  asked.top.context.set("rows", rows(400));
  const estimate range = estimated();
  EXPECT_GT(range.low.calls, 401);
  for (const std::size_t most : {1, 30, 390}) {
    reply_bytes = most;
    const auto [took, ended] = really_run(asked.top.context);
    EXPECT_EQ(ended.error, "");
    expect_within(range, took);
  }
}

TEST_F(Estimate, ABudgetThatWouldHaltTheRunIsNamedAndLifted) {
  define_text(map_reduce);
  asked.word = command_line_wording;
  asked.top.rules.auto_budget = false;
  asked.top.context.set("rows", rows(10));
  EXPECT_THAT(calls(), Pair(11, 11));
  EXPECT_THAT(estimated().warnings, ElementsAre(HasSubstr("these figures are for --budget auto")));
}

TEST_F(Estimate, TheTightestLimitSetsTheTime) {
  define_text(map_only);
  asked.top.context.set("rows", rows(601));
  asked.requests_per_minute = 600;
  EXPECT_DOUBLE_EQ(estimated().low.seconds, 60);
  asked.routes.providers[0].limits.requests_per_minute = 60;
  EXPECT_DOUBLE_EQ(estimated().low.seconds, 600);
}

TEST_F(Estimate, AMissingPriceIsNotZero) {
  define_text(judged_draft);
  asked.routes.providers[0].judge = "referee";
  EXPECT_EQ(to_document(estimated())["cost_usd"], value{});
  EXPECT_THAT(estimated().warnings, ElementsAre(HasSubstr("no price is known for 'referee'")));
  EXPECT_THAT(render(estimated(), {}), HasSubstr("unknown"));
}

TEST_F(Estimate, APilotNarrowsTheRangeAroundTheTruth) {
  define_text(map_only);
  reply_bytes = 40;
  asked.top.context.set("rows", rows(2000));
  const estimate offline = estimated();
  run_pilot(20);
  const estimate narrowed = estimated();
  expect_within(narrowed, really_run(asked.top.context).first);
  EXPECT_EQ(to_json(to_document(narrowed)["calls"]), R"({"low": 2000, "high": 2000})");
  EXPECT_LT(narrowed.high.usd - narrowed.low.usd, (offline.high.usd - offline.low.usd) / 10);
}

TEST_F(Estimate, APilotLeavesRoomForRoutesThatItDidNotSee) {
  const std::vector<sized_demand> sample(10, {100, {.calls = 1, .usd = 1}});
  EXPECT_DOUBLE_EQ(project_branch(bound::high, sample, 1000, 100, 3).usd, 1.6);
  EXPECT_DOUBLE_EQ(project_branch(bound::high, sample, 1000, 100, 1).usd, 1.05);
  EXPECT_DOUBLE_EQ(project_branch(bound::low, sample, 1000, 100, 1).calls, 1);
}

constexpr const char* rules_then_row = R"(
machine: top
entry: map
states:
  map: {over: "{{rows}}", prompt: "{{rules}} Label {{item.text}}", output: labels,
        gates: [{when: otherwise, then: ok, to: END}]})";

class Savings : public Estimate {
protected:
  Savings() {
    asked.routes.providers[0].prices["m"] = {{.input = 1, .output = 10, .cached_input = 0.1}};
    asked.reply_tokens = 2;
  }

  /// Short rows, of which `distinct` differ in their text.
  void give(std::size_t count, std::size_t distinct, std::size_t rule_bytes = 10) {
    value_list made;
    for (std::size_t index = 0; index < count; ++index) {
      made.emplace_back(value_map{{"id", index}, {"text", std::to_string(1000 + index % distinct)}});
    }
    asked.top.context = {{"rows", made}, {"rules", words(rule_bytes)}};
  }

  value advice() { return to_document(estimated())["advice"]; }
};

TEST_F(Savings, EqualRowsAreCountedByWhatTheStateReads) {
  define_text(map_call);
  define_text(judged_draft);
  give(100, 10);
  const estimate plain = estimated();
  EXPECT_EQ(advice()["best"]["flags"].text(), "--cache");
  asked.savings.cache = true;
  EXPECT_EQ(estimated().high.calls, plain.high.calls / 10);
}

TEST_F(Savings, StandInsAreNotTakenForEqualRows) {
  define_text(R"(
machine: top
entry: map
states:
  map: {over: "{{rows}}", prompt: "{{item.text}} {{index}}", output: a, gates: [{when: otherwise, then: ok, to: next}]}
  next: {over: "{{a}}", prompt: "Again {{item}}", output: b, gates: [{when: otherwise, then: ok, to: END}]})");
  give(100, 10);
  asked.savings.cache = true;
  EXPECT_EQ(calls(), std::pair(200.0, 200.0));
}

TEST_F(Savings, APackSendsTheSystemMessageOnceForItsRows) {
  define_text(rules_then_row);
  give(110, 110);
  const estimate plain = estimated();
  EXPECT_EQ(advice()["best"]["flags"].text(), "--pack 25");
  asked.savings.pack = 25;
  EXPECT_EQ(calls(), std::pair(5.0, 5.0));
  EXPECT_LT(estimated().high.input_tokens, plain.high.input_tokens / 2);
  EXPECT_GT(estimated().high.output_tokens, plain.high.output_tokens);
}

TEST_F(Savings, ABatchHalvesOnlyTheCallsOfFanOutsAndOnlyWhereOffered) {
  define_text(map_reduce);
  give(100, 100);
  const estimate plain = estimated();
  asked.savings.batch = true;
  EXPECT_EQ(estimated().high.usd, plain.high.usd);
  EXPECT_THAT(estimated().warnings, ElementsAre(HasSubstr("takes no batches")));
  asked.routes.providers[0].batch.is_offered = true;
  EXPECT_GT(estimated().high.usd, plain.high.usd / 2);
  EXPECT_LT(estimated().high.usd, plain.high.usd * 0.55);
  EXPECT_GE(estimated().high.seconds, 86'400);
  asked.batches_for = std::chrono::hours{1};
  EXPECT_EQ(estimated().high.usd, plain.high.usd);
  EXPECT_DOUBLE_EQ(estimated().high.seconds, plain.high.seconds + 3600);
}

TEST_F(Savings, ThePrefixCachePaysFromItsMinimumLength) {
  define_text(rules_then_row);
  asked.savings.prefix_cache = true;
  give(100, 100, 2000);
  EXPECT_EQ(advice()["plain"]["cost_usd"], to_document(estimated())["cost_usd"]);
  give(100, 100, 15'000);
  EXPECT_EQ(advice()["best"]["flags"].text(), "--prefix-cache");
  EXPECT_LT(estimated().high.usd, advice()["plain"]["cost_usd"]["high"].number_or(0) / 5);
  EXPECT_TRUE(advice()["reordered"].is_null());
}

TEST_F(Savings, ARowShownBeforeALongSharedTextIsPointedOut) {
  define_text(R"(
machine: top
entry: map
states:
  map: {over: "{{rows}}", prompt: "{{item.text}} {{rules}}", output: a, gates: [{when: otherwise, then: ok, to: END}]})");
  give(100, 100, 15'000);
  EXPECT_EQ(advice()["reordered"]["states"], value_list{"map"});
  EXPECT_THAT(advice()["best"]["flags"].text(), testing::Not(HasSubstr("prefix")));
  EXPECT_THAT(render(estimated(), {}), HasSubstr("moved to the end of the prompt of 'map'"));
}

TEST_F(Savings, WhatMayNotFitTheContextWindowIsWarnedOf) {
  define_text(rules_then_row);
  asked.routes.providers[0].name = "openai";
  asked.routes.providers[0].tiers.fill({"gpt-4o-mini", {{"max_tokens", 10'000}}});
  give(100, 100);
  EXPECT_EQ(advice()["best"]["flags"].text(), "--pack 12");
  asked.savings.pack = 13;
  EXPECT_THAT(estimated().warnings, ElementsAre(HasSubstr("a pack of over 12 rows")));
  give(2, 2, 600'000);
  EXPECT_THAT(estimated().warnings, ElementsAre(HasSubstr("may not fit the 128,000 tokens")));
}

TEST_F(Estimate, AListThatEndsAsItBeginsIsNoListOfCopies) {
  define_text(R"(
machine: top
entry: sum
states:
  sum: {prompt: "Sum up {{rows}}", output: sum, gates: [{when: otherwise, then: ok, to: END}]})");
  const auto tokens_with_last = [&](const char* last) {
    value_list list(40, std::string(10'000, 'x'));
    list.front() = "a";
    list.back() = last;
    asked.top.context = {{"rows", results_of(chunks_of(list))}};
    return estimated().low.input_tokens;
  };
  EXPECT_GT(tokens_with_last("a"), 60'000);
  EXPECT_EQ(tokens_with_last("a"), tokens_with_last("b"));
}

TEST_F(Estimate, PilotRowsAreSpreadByLength) {
  const value_list items{"eeeee", "a", "ffffff", "ccc", "bb", "dddd"};
  EXPECT_THAT(spread_by_length(items, 2, no_chunks()), ElementsAre("eeeee", "bb"));
  EXPECT_EQ(spread_by_length(items, 9, no_chunks()), items);
}

class EstimateShipped : public Estimate, public testing::WithParamInterface<const char*> {};

TEST_P(EstimateShipped, HoldsEveryRunThatFinishes) {
  for (const machine_file& file :
       load_machines(MKFAN_SOURCE_DIR "/machines/" + std::string{GetParam()} + ".mkl", false).files) {
    define(file.document);
  }
  const value shop = value_map{{"shop", "A"}, {"reviews", rows(3)}};
  asked.top.context = {{"task", words(200)}, {"items", rows(5)}, {"shops", value_list{shop, shop}}};
  const estimate range = estimated();
  EXPECT_THAT(range.warnings, IsEmpty());
  int finished = 0;
  for (int attempt = 0; attempt < 30; ++attempt) {
    if (const auto [took, ended] = really_run(asked.top.context); ended.status == run_status::done) {
      expect_within(range, took);
      ++finished;
    }
  }
  EXPECT_GT(finished, 0);
}

INSTANTIATE_TEST_SUITE_P(Machines, EstimateShipped,
                         testing::Values("examples/approval", "examples/nested", "examples/react",
                                         "examples/routing", "std/std_cascade", "std/std_compress",
                                         "std/std_debate", "std/std_plan_execute", "std/std_refine",
                                         "std/std_research", "std/std_self_consistency", "std/std_tot"));

}  // namespace
}  // namespace mkfan
