#include <rapidcheck/gtest.h>

#include "base/text.hpp"
#include "tests/workers/providers/helpers.hpp"

namespace mkfan {
namespace {

using testing::HasSubstr;

std::string completion(const std::string& message, const std::string& finish = "stop",
                       const std::string& usage = R"({"prompt_tokens": 10, "completion_tokens": 5})") {
  return R"({"choices": [{"message": )" + message + R"(, "finish_reason": ")" + finish + R"("}], "usage": )" +
         usage + "}";
}

call_result openai_result(std::string body) {
  return result_of(*openai_api(), {.status = 200, .body = std::move(body)});
}

call_result anthropic_result(const std::string& content, const std::string& stop) {
  return result_of(
      *anthropic_api(),
      {.status = 200, .body = R"({"content": )" + content + R"(, "stop_reason": ")" + stop + R"(",
      "usage": {"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300,
                "output_tokens": 5}})"});
}

TEST(OpenAiReply, FindsTextAndReasoningWhereverTheyAre) {
  for (const char* message :
       {R"({"content": "yes", "reasoning_content": "hm"})", R"({"content": "yes", "reasoning": "hm"})",
        R"({"content": "\n<think>\nhm\n</think>yes", "refusal": null})",
        R"({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]},
                        {"type": "text", "text": "y"}, {"type": "text", "text": "es"}]})"}) {
    const call_result result = openai_result("\n\n" + completion(message));
    EXPECT_EQ(result.status, call_status::ok) << message;
    EXPECT_EQ(result.text, "yes") << message;
    EXPECT_EQ(result.reasoning, "hm") << message;
    EXPECT_EQ(result.usage, (token_usage{10, 5}));
  }
}

TEST(OpenAiReply, ABrokenCharacterDoesNotLoseIt) {
  EXPECT_EQ(openai_result("\xEF\xBB\xBF" + completion("{\"content\": \"\xE6\x9D.\"}")).text.back(), '.');
  EXPECT_EQ(openai_result(completion("{\"content\": \"a\nb\"}")).text, "a\nb");
  EXPECT_EQ(openai_result(completion(R"({"content": "\ud83d \ud83d\ude42 \ude42 \\ud83d"})")).text,
            "\uFFFD 🙂 \uFFFD \\ud83d");
}

TEST(OpenAiReply, MarksWhatStoppedForLength) {
  for (const std::string finish : {"length", "model_length", "stop", "novel"}) {
    EXPECT_EQ(openai_result(completion(R"({"content": "a"})", finish)).truncated, finish.ends_with("length"));
  }
}

TEST(OpenAiReply, IsBilledEvenWhenUnusable) {
  for (const auto& [body, status] : std::initializer_list<std::pair<std::string, call_status>>{
           {completion(R"({"content": null, "refusal": "No."})"), call_status::refused},
           {completion(R"({"content": null})", "content_filter"), call_status::refused},
           {completion("null", "content_filter: OTHER"), call_status::refused},
           {completion("null", ""), call_status::transient}}) {
    const call_result result = openai_result(body);
    EXPECT_EQ(result.status, status) << body;
    EXPECT_EQ(result.usage, (token_usage{10, 5})) << body;
    EXPECT_NE(result.text, "") << body;
  }
}

TEST(OpenAiReply, WithNoContentIsAnEmptyAnswerThatWasBilled) {
  for (const char* message :
       {R"({"content": null})", R"({"content": ""})", R"({"role": "assistant"})", "null"}) {
    for (const std::string finish : {"stop", "length", "error"}) {
      const call_result result = openai_result(completion(message, finish));
      EXPECT_EQ(result.status, call_status::ok) << message;
      EXPECT_EQ(result.text, "") << message;
      EXPECT_EQ(result.truncated, finish == "length");
      EXPECT_EQ(result.broken_off, finish == "error");
      EXPECT_EQ(result.usage, (token_usage{10, 5}));
    }
  }
}

TEST(OpenAiReply, CountsReasoningThatIsOnlyInTheTotal) {
  const std::string usage = R"({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 100})";
  EXPECT_EQ(openai_result(completion(R"({"content": "a"})", "stop", usage)).usage, (token_usage{10, 90}));
}

TEST(OpenAiReply, EstimatesUsageThatIsNotReported) {
  for (const char* usage : {"null", R"({"prompt_tokens": -4, "completion_tokens": null})"}) {
    EXPECT_EQ(openai_result(completion(R"({"content": "12345678"})", "stop", usage)).usage,
              (token_usage{10, 2}));
  }
}

TEST(AnthropicReply, SelectsBlocksByTypeAndCountsTheCache) {
  const call_result result = anthropic_result(
      R"([{"type": "redacted_thinking", "data": "x"}, {"type": "thinking", "thinking": "hm"},
          {"type": "text", "text": "y"}, {"type": "text", "text": "es"}])",
      "max_tokens");
  EXPECT_EQ(result.text, "yes");
  EXPECT_EQ(result.reasoning, "hm");
  EXPECT_TRUE(result.truncated);
  EXPECT_EQ(result.usage, (token_usage{321, 5, 20, 300}));
}

TEST(AnthropicReply, ARefusalIsBilled) {
  const call_result result = anthropic_result("[]", "refusal");
  EXPECT_EQ(result.status, call_status::refused);
  EXPECT_EQ(result.usage.total(), 326);
}

TEST(AnthropicReply, EndsAsAnyOtherDoes) {
  EXPECT_TRUE(anthropic_result("[]", "schema_enforcement_failed").broken_off);
  EXPECT_FALSE(anthropic_result("[]", "end_turn").broken_off);
  EXPECT_EQ(anthropic_result(R"([{"type": "text", "text": "hm</think>yes"}])", "end_turn").text, "yes");
}

TEST(Reply, NeverHoldsTheKey) {
  const std::string key{test_key};
  const call_result answer =
      openai_result(completion(R"({"content": ")" + key + R"(", "reasoning": ")" + key + "\"}", key));
  EXPECT_EQ(answer.text + answer.reasoning + answer.finish_reason, "[key][key][key]");
  for (const std::string& body :
       {R"({"error": {"message": "bad \u0073)" + key.substr(1) + "\"}}", "bad " + key}) {
    EXPECT_THAT(result_of(*openai_api(), {.status = 401, .body = body}).text, HasSubstr("bad [key]"));
  }
}

RC_GTEST_PROP(Reply, OfAnyShapeGivesValidText, (const value& part, const std::string& bytes)) {
  const std::string text = to_json(part);
  const int status = *rc::gen::element(200, 400, 429, 500);
  for (const std::string& body :
       {bytes, text, completion(text, "stop", text), R"({"error": )" + text + "}",
        completion(R"({"content": ")" + bytes + "\"}"), R"({"content": )" + text + "}"}) {
    for (const auto& api : {openai_api(), anthropic_api(), ollama_api()}) {
      const call_result result = result_of(*api, {.status = status, .body = body});
      RC_ASSERT(!find_invalid_utf8(result.text));
      RC_ASSERT(result.status != call_status::ok || status == 200);
    }
  }
}

}  // namespace
}  // namespace mkfan
