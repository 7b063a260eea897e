#include <rapidcheck/gtest.h>

#include "frontends/wording/wording.hpp"
#include "runtime/interpreter/json_in_reply.hpp"
#include "tests/runtime/interpreter/rig.hpp"

namespace mkfan {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view writer = R"(
  machine: writer
  entry: write
  states:
    write: {prompt: Write., output: text, gates: [{when: otherwise, then: ok, to: END}]}
)";

constexpr std::string_view reviewed_writer = R"(
  machine: writer
  entry: write
  states:
    write:
      prompt: Write.
      output: text
      gates: [{when: polite, then: ok, to: END}, {when: rude, fail: true}, {when: otherwise, then: ok, to: END}]
)";

const call_result cut_short{.text = "1 or", .finish_reason = "length", .truncated = true};
const call_result aborted{.text = "half", .finish_reason = "abort", .broken_off = true};

rig answered(std::string_view machine_source, std::vector<call_result> answers) {
  rig job{machine_source};
  job.model = [answers = std::move(answers), next = std::size_t{0}](const model_call& /*call*/) mutable {
    call_result reply = answers.at(next++);
    reply.usage = {2, 1};
    return reply;
  };
  return job;
}

TEST(Replies, AnEmptyOrBrokenOneIsAskedForOnceMore) {
  for (const auto& [flawed, error] : {std::pair{call_result{.text = " \n"}, "state-error: empty-reply"},
                                      {aborted, "state-error: finish-reason: abort"}}) {
    EXPECT_EQ(answered(writer, {flawed, {.text = "whole"}}).run()["result"], "whole");
    const value failed = answered(writer, {flawed, flawed}).run();
    EXPECT_EQ(failed["error"], error);
    EXPECT_EQ(failed["usage"]["output_tokens"], 2);
  }
}

TEST(Replies, ACutOneFailsAndTakesItsStep) {
  rig job = answered(writer, {cut_short});
  const value result = job.run();
  EXPECT_EQ(result["error"], "state-error: output-truncated");
  EXPECT_THAT(command_line_wording(job.ended.hint), HasSubstr("max_tokens"));
  EXPECT_EQ(result["trace"],
            yaml("[{state: write, tier: balanced, cost: {input_tokens: 2, output_tokens: 1}, "
                 "step: 1, gate: null, policy: state-error, to: null}]"));
}

TEST(Replies, TheHostMayKeepEmptyAndCutOnes) {
  rig empty = answered(writer, {{}});
  empty.top.rules.keep_empty = true;
  EXPECT_EQ(empty.run()["result"], "");

  rig cut = answered(writer, {cut_short});
  cut.top.rules.halt_on_truncate = false;
  EXPECT_EQ(cut.run()["trace"].items().at(0)["finish_reason"], "length");
  EXPECT_EQ(cut.ended.notes.size(), 1);
}

TEST(Replies, TheLanguageKeepsThemAll) {
  for (const call_result& flawed : {call_result{}, cut_short, aborted}) {
    rig job = answered(writer, {flawed});
    job.top.rules.guards.compat = true;
    EXPECT_EQ(job.run()["result"], flawed.text);
  }
}

std::string json_or_doubt(std::string_view reply) {
  const auto found = json_in_reply(reply);
  return found ? to_json(*found) : found.error();
}

TEST(JsonInReply, IsFoundAsModelsWriteIt) {
  for (const char* reply :
       {"{\"a\": [1]}", "Here it is:\n```json\n{\"a\": [1]}\n```\nAnything else?", "```{\"a\": [1]}```",
        "As [the policy] says of {name}: {\"a\": [1]}.", "It's 5\" long: {\"a\": [1]}"}) {
    EXPECT_EQ(json_or_doubt(reply), R"({"a": [1]})") << reply;
  }
  EXPECT_EQ(json_or_doubt("So: [\"one\ntwo\", \"\\ud83d\", \"} \\\\beta \\u000c\"]"),
            "[\"one\\ntwo\", \"\uFFFD\", \"} \\\\beta \\f\"]");
  EXPECT_EQ(json_or_doubt("```json\n42\n```"), "42");
  EXPECT_EQ(json_or_doubt(R"("see [1]")"), R"("see [1]")");
}

TEST(JsonInReply, IsNotGuessedAt) {
  for (const char* reply :
       {"The answer is 42", R"({"items": [{"a": 1})", R"({'a': ["b"]})", R"({a: {"b": 1}})",
        R"("a": {"b": 1}, "c": 2})", R"({"a": 1,} or {"a": 2})", R"([1, 2,] {"a": 2})", ""}) {
    EXPECT_THAT(json_or_doubt(reply), StartsWith("is not JSON")) << reply;
  }
  EXPECT_THAT(json_or_doubt(R"(Either {"a": 1} or {"a": 2})"), HasSubstr("more than one"));
  EXPECT_THAT(json_or_doubt("```{\"a\": 1}\n{\"a\": 2}```"), HasSubstr("more than one"));
  EXPECT_THAT(json_or_doubt(R"({"a": NaN})"), HasSubstr("NaN"));
  EXPECT_THAT(json_or_doubt(R"({"a": "\frac{1}{2}"})"), HasSubstr("\\f"));
  EXPECT_THAT(json_or_doubt(R"("\beta")"), HasSubstr("\\b"));
  EXPECT_THAT(json_or_doubt(R"({"a": 1, "a": 2})"), HasSubstr("twice"));
}

RC_GTEST_PROP(JsonInReply, NoStartOfAValuePassesForOne, ()) {
  const std::string whole = to_json(value_list{*any_value(2), *any_value(2)});
  const auto length = *rc::gen::inRange<std::size_t>(0, count_code_points(whole));
  RC_ASSERT(!json_in_reply("Sure: " + std::string{first_code_points(whole, length)}));
}

std::string spelled(const std::optional<judge_choice>& choice) {
  return choice ? std::to_string(choice->number) + " " + std::string{choice->read_as} : "unusable";
}

TEST(Verdict, TheLanguageReadsJsonThenDigitsThenTheLastNumber) {
  const auto read = [](std::string_view reply) { return spelled(lenient_choice(reply)); };
  EXPECT_EQ(read(R"({"choice": 2, "why": "not 3"})"), "2 ");
  EXPECT_EQ(read(R"({"choice": "2"})"), "2 ");
  EXPECT_EQ(read(R"({"choice": 2.0})"), "2 ");
  EXPECT_EQ(read(R"({"choice": -1})"), "-1 ");
  EXPECT_EQ(read(" 3\n"), "3 bare");
  EXPECT_EQ(read("Not 1, so 12."), "12 last-number");
  EXPECT_EQ(read(R"({"choice": "option 2"})"), "2 last-number");
  EXPECT_EQ(read(R"({"choice": null})"), "unusable");
  EXPECT_EQ(read(std::string(40, '9')), "unusable");
}

TEST(Verdict, StrictRulesReadTheOneValueOrTheOnlyNumber) {
  const auto read = [](std::string_view reply) { return spelled(strict_choice(reply, 9)); };
  EXPECT_EQ(read("{\"choice\": 2}\n\nOption 1 does not hold."), "2 ");
  EXPECT_EQ(read(R"({"choice": "option 2", "why": "not 3"})"), "2 only-number");
  EXPECT_EQ(read(" 3\n"), "3 bare");
  EXPECT_EQ(read("I take option 2."), "2 only-number");
  EXPECT_EQ(read("None of these."), "9 words");
  for (const char* reply : {"Not 1, so 2.", "1.5", "-1", "the B2B one", R"({"choice": null, "why": "not 1"})",
                            R"({"choice": 1} or {"choice": 2})", "It is polite.", "None of these. See 1.",
                            "Option 1 does not hold.", R"({"holds": false, "score": 1})"}) {
    EXPECT_EQ(read(reply), "unusable") << reply;
  }
}

TEST(Verdict, NoneIsNoReasonToTakeOtherwise) {
  const call_result text{.text = "text"};
  for (const auto& [first, error] : {std::pair{call_result{.text = "Hard to say."}, "judge-unparseable"},
                                     {{.text = "7"}, "judge-unparseable"},
                                     {{}, "state-error: empty-reply"}}) {
    EXPECT_EQ(answered(reviewed_writer, {text, first, first}).run()["error"], error);
    EXPECT_EQ(answered(reviewed_writer, {text, first, {.text = "2"}}).run()["error"], "gate-fail");
  }
  rig cut = answered(reviewed_writer, {text, cut_short});
  cut.top.rules.halt_on_truncate = false;
  EXPECT_EQ(cut.run()["error"], "state-error: output-truncated");
}

TEST(Verdict, TheHostMayFallBackAndIsToldSo) {
  rig job = answered(reviewed_writer, {{.text = "text"}, cut_short});
  job.top.rules.judge_fallback = true;
  EXPECT_EQ(job.run()["trace"].items().at(0)["gate"], "otherwise");
  EXPECT_EQ(job.ended.notes.size(), 1);
}

TEST(Doubt, AProbeLetsTheReplyThroughOrReplacesIt) {
  const call_result doubted{.text = "whole", .doubted = true};
  rig job = answered(writer, {doubted, {}});
  const value result = job.run();
  EXPECT_EQ(result["result"], "whole");
  EXPECT_EQ(result["usage"]["output_tokens"], 2);
  EXPECT_THAT(job.asked_for("write").at(1).user, StartsWith("Write.\n\n"));

  const call_result cut{
      .status = call_status::failed, .text = "read a part", .too_long = true, .prompt_cut = true};
  EXPECT_EQ(answered(writer, {doubted, cut}).run()["error"], "prompt-cut: read a part");
}

}  // namespace
}  // namespace mkfan
