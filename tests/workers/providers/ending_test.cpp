#include "workers/providers/ending.hpp"

#include <rapidcheck/gtest.h>

#include <numeric>

#include "tests/workers/providers/helpers.hpp"

namespace mkfan {
namespace {

call_result ended(std::string finish_reason, std::string text = "half", std::string prompt = "U") {
  call_result reply{.text = std::move(text), .finish_reason = std::move(finish_reason)};
  read_ending(reply, {.user = std::move(prompt)}, {.finish_reasons = {"Finished"}});
  return reply;
}

TEST(Ending, IsWholeOnlyForAReasonKnownToBeGood) {
  for (const char* reason :
       {"", "stop", "STOP", "end_turn", "stop_sequence", "eos", "eos_token", "COMPLETE", "finished"}) {
    const call_result reply = ended(reason);
    EXPECT_TRUE(reply.status == call_status::ok && !reply.broken_off && !reply.truncated) << reason;
  }
  for (const char* reason :
       {"error", "abort", "aborted", "repetition", "insufficient_system_resource", "tool_calls", "pause_turn",
        "schema_enforcement_failed", "incomplete", "unload"}) {
    const call_result reply = ended(reason);
    EXPECT_TRUE(reply.status == call_status::ok && reply.broken_off && !reply.truncated) << reason;
    EXPECT_EQ(reply.text, "half");
  }
}

TEST(Ending, IsTruncatedInEverySpelling) {
  for (const char* reason : {"length", "model_length", "MAX_TOKENS", "max_output_tokens", "ERROR_LIMIT",
                             "model_context_window_exceeded"}) {
    const call_result reply = ended(reason);
    EXPECT_TRUE(reply.status == call_status::ok && reply.truncated && !reply.broken_off) << reason;
  }
}

TEST(Ending, IsARefusalWhenFilteredInEverySpelling) {
  for (const std::string reason :
       {"content_filter", "content_filter: OTHER", "content_filtered", "refusal", "SAFETY", "RECITATION",
        "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "guardrail_intervened", "sensitive", "ERROR_TOXIC"}) {
    const call_result reply = ended(reason);
    EXPECT_EQ(reply.status, call_status::refused) << reason;
    EXPECT_EQ(reply.text, "the reply was withheld (" + reason + ")");
  }
}

TEST(Reasoning, IsSeparatedInEveryModelsTags) {
  for (const char* text :
       {"<think>Hm</think>Yes", " \n<THINK>\nHm\n</THINK>\n\nYes", "Hm\n</think>\n\nYes",
        "<thinking>Hm</thinking>Yes", "<reasoning>Hm</reasoning>Yes", "<thought>Hm</thought>Yes",
        "[THINK]Hm[/THINK]Yes", "Hm[/THINK]Yes", "◁think▷Hm◁/think▷Yes", "<seed:think>Hm</seed:think>Yes",
        "<mm:think>Hm</mm:think>Yes", "<|channel>Hm<channel|>Yes", "<think></think><think>Hm</think>Yes",
        "<think>Hm</think>\n<answer>\nYes\n</answer>\n", "HmassistantfinalYes",
        "<|START_THINKING|>Hm<|END_THINKING|><|START_RESPONSE|>Yes<|END_RESPONSE|>",
        "<|begin_of_thought|>Hm<|end_of_thought|><|begin_of_solution|>Yes<|end_of_solution|>"}) {
    const call_result reply = ended("stop", text);
    EXPECT_EQ(reply.text, "Yes") << text;
    EXPECT_EQ(reply.reasoning, "Hm") << text;
  }
}

TEST(Reasoning, IsAnyHarmonyChannelBeforeTheFinalOne) {
  const std::string analysis = "<|channel|>analysis<|message|>Hm<|end|><|start|>assistant";
  for (const std::string& head : {analysis, "<|start|>assistant" + analysis, std::string{}}) {
    for (const char* tail :
         {"<|channel|>final<|message|>Yes<|return|>", "<|channel|>final <|constrain|>json<|message|>Yes"}) {
      EXPECT_EQ(ended("stop", head + tail).text, "Yes") << head << tail;
    }
  }
  EXPECT_EQ(ended("stop", analysis).text, "");
}

TEST(Reasoning, ThatIsNeverClosedLeavesNoAnswer) {
  for (const char* reason : {"stop", "length"}) {
    const call_result reply = ended(reason, "<think>on and on");
    EXPECT_EQ(reply.status, call_status::ok);
    EXPECT_EQ(reply.text, "");
    EXPECT_EQ(reply.reasoning, "on and on");
  }
}

TEST(Reasoning, LeavesAnAnswerThatSpeaksOfTags) {
  for (const char* text :
       {" It writes <think>, and then </think>.", "Write <think> first.", "<answer>a</answer>"}) {
    EXPECT_EQ(ended("stop", text).text, text);
  }
}

TEST(Reasoning, LeavesTheTagsThatThePromptHas) {
  EXPECT_EQ(ended("stop", "a </think> b", "Translate: un </think> deux").text, "a </think> b");
  EXPECT_EQ(ended("stop", "<think>Hm</think><reasoning>r</reasoning>a", "Begin with <reasoning>.").text,
            "<reasoning>r</reasoning>a");
  EXPECT_EQ(ended("stop", "<think>Hm</think><answer>a</answer>", "Use <answer> tags.").text,
            "<answer>a</answer>");
}

RC_GTEST_PROP(Ending, IsIdempotent, ()) {
  const auto pieces = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
      "<think>", "</think>", "[THINK]", "[/THINK]", "<answer>", "</answer>", "word", " "));
  const call_result once = ended(*rc::gen::element<std::string>("stop", "length", "abort", "safety"),
                                 std::accumulate(pieces.begin(), pieces.end(), std::string{}));
  call_result twice = once;
  read_ending(twice, {}, {});
  RC_ASSERT(std::tie(twice.status, twice.text, twice.reasoning, twice.truncated, twice.broken_off) ==
            std::tie(once.status, once.text, once.reasoning, once.truncated, once.broken_off));
}

}  // namespace
}  // namespace mkfan
