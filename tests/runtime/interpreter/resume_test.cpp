#include "runtime/interpreter/frame_document.hpp"
#include "tests/runtime/interpreter/rig.hpp"

namespace mkfan {
namespace {

constexpr std::string_view refund = R"(
  machine: refund
  entry: weigh
  budget: 9
  context: {claim: ""}
  states:
    weigh:
      prompt: "{{claim}}"
      output: view
      gates: [{when: it is large, escalate: true, to: pay, ask: "Pay it?", reply_to: boss.says}]
    pay: {tool: pay, input: {note: "{{boss.says}}"}, output: paid, gates: [{when: otherwise, then: ok, to: END}]}
)";

constexpr std::string_view desk = R"(
  machine: desk
  entry: handle
  budget: 9
  states:
    handle: {call: refund, input: {claim: "{{claim}}"}, output: out, gates: [{when: otherwise, then: ok, to: END}]}
)";

constexpr std::string_view redraft = R"(
  machine: redraft
  entry: draft
  budget: 9
  states:
    draft:
      prompt: write
      output: text
      gates: [{when: it is dull, repair: 3, to: draft}, {when: otherwise, then: ok, to: END}]
)";

rig refund_job(std::initializer_list<std::string_view> machines) {
  rig job{machines};
  job.top.context = {{"claim", "a kettle"}};
  job.top.rules = {.halt_on_untrusted_flow = true, .suspend_on_escalate = true};
  return job;
}

/// Through JSON text, as a checkpoint file goes.
std::vector<frame> saved_and_loaded(const std::vector<frame>& frames) {
  std::vector<frame> loaded;
  loaded.reserve(frames.size());
  for (const frame& each : frames) {
    loaded.push_back(frame_from_document(parse_json(to_json(frame_to_document(each))).value()));
  }
  return loaded;
}

TEST(Amendment, ARaisedBudgetGoesOnToTheUnbrokenResult) {
  rig job{redraft};
  const value unbroken = job.run();
  job.top.rules.top_budget = 2;
  EXPECT_EQ(job.run()["error"], "budget-exhausted");
  EXPECT_EQ(job.run({{.turn = 2, .rules = {.top_budget = 3}}})["trace"].items().size(), 3);
  EXPECT_EQ(job.run({{.turn = 2, .rules = {.top_budget = 3}}, {.turn = 3}}), unbroken);
}

TEST(Amendment, LeavesEarlierTurnsAsTheyRan) {
  rig job = refund_job({refund});
  job.run({{.turn = 1, .inputs = {{"claim", "a car"}}, .answers_question = true}});
  EXPECT_THAT(job.asked_for("weigh").at(0).user, testing::HasSubstr("a kettle"));
  EXPECT_EQ(job.frames.at(0).context["claim"], "a car");
}

TEST(Amendment, OnlyTheReplyThatWasAskedForClearsTheFlow) {
  rig job = refund_job({refund});
  const auto error_after = [&](const host_input& input) {
    return job.run(
        {{.turn = 1, .rules = job.top.rules, .inputs = {input}, .answers_question = true}})["error"];
  };
  EXPECT_EQ(error_after({"boss.says", "yes"}), value{});
  EXPECT_EQ(std::get<tool_request>(job.calls.back().what).call.input, yaml("{note: 'yes'}"));
  EXPECT_TRUE(job.frames.at(0).external.contains("boss"));
  EXPECT_EQ(error_after({"boss", yaml("{says: fine}")}), value{});
  EXPECT_EQ(error_after({"boss.says.amount", 5}), value{});
  EXPECT_EQ(error_after({"boss", yaml("{name: Ada}")}), "untrusted-control-flow");
  EXPECT_EQ(error_after({"human.reply", "yes"}), "untrusted-control-flow");
}

TEST(Amendment, AQuestionStaysOpenUntilItIsAnswered) {
  rig job = refund_job({refund});
  const value result = job.run({{.turn = 1, .rules = job.top.rules}});
  EXPECT_EQ(result["error"], "escalated");
  EXPECT_EQ(result["ask"], "Pay it?");
  EXPECT_EQ(result["reply_to"], "boss.says");
}

TEST(FrameDocument, HasTheFieldsOfMklangsCheckpoints) {
  rig job = refund_job({desk, refund});
  job.run();
  ASSERT_EQ(job.frames.size(), 2);
  EXPECT_EQ(to_json(frame_to_document(job.frames[0])), to_json(yaml(R"(
    {machine: desk, state: handle, ctx: {claim: a kettle}, steps: 0, total_in: 0, total_out: 0, feedback: "",
     repair_left: [], trace: [], tainted: [claim], external: [claim], flow_tainted: false, visits: {handle: 1}})")));
  EXPECT_EQ(to_json(frame_to_document(job.frames[1])), to_json(yaml(R"(
    {machine: refund, state: pay, ctx: {claim: a kettle, view: ok}, steps: 1, total_in: 4, total_out: 2,
     feedback: "", repair_left: [],
     trace: [{state: weigh, tier: balanced, output: ok, cost: {input_tokens: 4, output_tokens: 2}, gate_via: llm,
              judge_model: "", decision_tainted: true, step: 1, gate: it is large, policy: escalate, to: pay}],
     tainted: [claim, view], external: [claim, view], flow_tainted: true, visits: {weigh: 1},
     reply_to: boss.says, ask: "Pay it?"})")));
}

TEST(FrameDocument, ARunGoesOnInsideItsCallee) {
  rig job = refund_job({desk, refund});
  job.run();
  job.top.restored = saved_and_loaded(job.frames);
  job.top.restored.back().take_inputs({{"boss.says", "yes"}});
  job.top.restored.back().waiting_for.reset();
  const value result = job.run();
  EXPECT_EQ(result["result"], "done");
  EXPECT_EQ(result["usage"]["input_tokens"], 4);
  EXPECT_EQ(result["trace"].items().at(0)["sub_trace"].items().size(), 2);
  EXPECT_EQ(job.calls.size(), 1);
  EXPECT_EQ(job.frames.at(0).visits_of("handle"), 1);
}

TEST(FrameDocument, KeepsRepairsLeftAndTheirFeedback) {
  rig job{redraft};
  const value unbroken = job.run();
  job.top.rules = {.top_budget = 1, .suspend_on_budget = true};
  job.run();
  EXPECT_EQ(frame_to_document(job.frames.at(0))["repair_left"], yaml("[[draft, 0, 2]]"));
  job.top.restored = saved_and_loaded(job.frames);
  job.top.rules = {};
  EXPECT_EQ(job.run(), unbroken);
  EXPECT_THAT(job.asked_for("draft").at(0).user, testing::EndsWith("satisfy: 'it is dull'. Fix it."));
}

TEST(FrameDocument, TaintThatIsNotStatedIsAssumed) {
  const frame loaded = frame_from_document(yaml("{machine: m, state: s, ctx: {a: 1, b: 2}}"));
  EXPECT_EQ(loaded.tainted, (key_set{"a", "b"}));
  EXPECT_EQ(loaded.external, loaded.tainted);
  EXPECT_TRUE(loaded.flow_tainted);
}

/// Content for a task whose lists are all in memory.
struct program_only final : content_source {
  explicit program_only(const program& given) : code{std::make_shared<const program>(given)} {}
  value load(const std::string& hash) override { throw missing_chunk{hash}; }
  std::shared_ptr<const program> load_program(const std::string& /*hash*/) override { return code; }

  std::shared_ptr<const program> code;
};

TEST(Replay, EveryPrefixOfTheAnswersLeadsToTheSameNextRequest) {
  rig job{redraft};
  job.run();
  program_only content{job.code};
  for (std::size_t given = 0; given < job.calls.size(); ++given) {
    task replayed{std::make_shared<const plan>(job.top), 0, {}};
    for (std::size_t number = 0; number < given; ++number) {
      replayed.give(job.model(job.model_request_at(number).call));
    }
    const auto next = std::get<model_request>(std::get<call_request>(replayed.advance(content)).what);
    EXPECT_EQ(next.user.render(sequential_run::nonce), job.model_request_at(given).call.user);
    EXPECT_EQ(next.variant, job.model_request_at(given).variant);
  }
}

TEST(Replay, AnotherMachinesAnswersAreRefused) {
  const rig job{redraft};
  program_only content{job.code};
  task replayed{std::make_shared<const plan>(job.top), 0, {}};
  replayed.give(group_result{});
  EXPECT_THROW(static_cast<void>(replayed.advance(content)), history_mismatch);
}

}  // namespace
}  // namespace mkfan
