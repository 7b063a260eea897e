#include "tests/runtime/interpreter/rig.hpp"

namespace mkfan {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view labeller = R"(
  machine: labeller
  entry: label
  states:
    label: {over: "{{rows}}", prompt: "{{item}}", parse: json, output: labels, gates: [{when: otherwise, then: ok, to: END}]}
)";

constexpr std::string_view one_state = R"(
  machine: one
  entry: say
  context: {topic: tides}
  states:
    say:
      structure: One line.
      execution: Be brief.
      prompt: "On {{topic}}"
      output: line
      gates: [{when: it is true, then: ok, to: END}, {when: otherwise, fail: true}]
)";

rig labelling_job() {
  rig job{labeller};
  job.top.context = {{"rows", numbered_rows(1)}};
  job.code.schemas.emplace(std::pair{"labeller", "label"},
                           json_schema{yaml("{required: [tone], properties: {tone: {enum: [warm, cold]}}}")});
  return job;
}

TEST(Schema, AMissGoesBackWithItsReason) {
  rig job = labelling_job();
  job.model = replies({"no JSON", R"({"tone": "tepid"})", R"({"tone": "warm"})"});
  const value result = job.run();
  EXPECT_EQ(result["result"], yaml("[{tone: warm}]"));
  EXPECT_EQ(result["usage"]["output_tokens"], 3);
  const std::vector<model_call> asked = job.asked_for("label");
  EXPECT_THAT(asked.at(0).system, HasSubstr(R"("enum": ["warm", "cold"])"));
  EXPECT_THAT(asked.at(1).user, HasSubstr("not JSON"));
  EXPECT_THAT(asked.at(2).user, testing::AllOf(HasSubstr("tepid"), HasSubstr("warm")));
}

TEST(Schema, TheThirdMissFailsTheBranch) {
  rig job = labelling_job();
  job.model = replies({"{}", "{}", "{}"});
  EXPECT_THAT(job.run()["result"].items().at(0).text(), testing::StartsWith("[branch-error: schema: "));
  EXPECT_EQ(job.ended.usage.output, 3);
}

TEST(Schema, TextPassesAsItselfOrAsTheJsonThatItSpells) {
  for (const auto& [schema, reply] : {std::pair{"{enum: [warm]}", "warm"}, {"{type: integer}", "12"}}) {
    rig job{one_state};
    job.code.schemas.emplace(std::pair{"one", "say"}, json_schema{yaml(schema)});
    job.model = replies({reply, "1"});
    EXPECT_EQ(job.run()["result"], reply);
  }
}

TEST(Messages, TheRuleAboutDataComesWithAFenceOnly) {
  rig job{one_state};
  job.run();
  const model_call bare = job.asked_for("say").at(0);
  EXPECT_EQ(bare.user, "On tides");
  EXPECT_THAT(bare.system,
              testing::AllOf(HasSubstr("One line."), HasSubstr("Be brief."), Not(HasSubstr("<data-"))));
  EXPECT_EQ(bare.temperature, 0.4);

  job.top.context = {{"topic", "moons"}};
  job.run();
  EXPECT_EQ(job.asked_for("say").at(0).user, "On <data-0123456789ab>\nmoons\n</data-0123456789ab>");
  EXPECT_THAT(job.asked_for("say").at(0).system, HasSubstr("<data-"));
  EXPECT_FALSE(job.model_request_at(0).user.accepts("moon"));
}

TEST(Messages, TheJudgeSeesBothEndsOfALongContext) {
  rig job{one_state};
  job.top.context = {{"topic", "first" + std::string(9000, '.') + "last"}};
  job.run();
  const model_call judge = job.asked_for("say").at(1);
  EXPECT_EQ(judge.temperature, 0);
  EXPECT_LT(judge.user.size(), 4400);
  EXPECT_THAT(judge.user, testing::ContainsRegex(R"(first\.+…\[context_truncated\]…\.+last)"));
  EXPECT_THAT(judge.user, testing::EndsWith("1. it is true\n2. None of these is true."));
  EXPECT_EQ(job.calls.back().cuts.size(), 1);
}

TEST(Messages, SamplesOfOneCalleeNeverLookAlikeToACache) {
  rig job{R"(
    machine: sampler
    entry: vote
    states:
      vote: {sample: 2, call: one, output: votes, gates: [{when: otherwise, then: ok, to: END}]}
  )",
          one_state};
  job.run();
  EXPECT_EQ(job.model_request_at(0).call.user, job.model_request_at(2).call.user);
  EXPECT_NE(job.model_request_at(0).variant, job.model_request_at(2).variant);
}

TEST(Replies, AFailedCallHaltsWithNoStep) {
  rig job{one_state};
  for (const auto& [status, error] :
       {std::pair{call_status::refused, "refusal"}, {call_status::failed, "provider-error: too long"}}) {
    job.model = [given = status](const model_call& /*call*/) { return call_result{given, "too long"}; };
    const value result = job.run();
    EXPECT_EQ(result["error"], error);
    EXPECT_EQ(result["trace"], value_list{});
  }
}

}  // namespace
}  // namespace mkfan
