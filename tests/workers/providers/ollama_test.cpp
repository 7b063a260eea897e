#include "tests/support/http_server.hpp"
#include "tests/workers/providers/helpers.hpp"

namespace mkfan {
namespace {

model_call call_of_bytes(std::size_t bytes) {
  return {.user = std::string(bytes, 'u')};
}

TEST(OllamaRequest, AsksForAWindowAndForNothingToBeCut) {
  EXPECT_EQ(body_of(*ollama_api(), produce_call),
            json(R"({"model": "m", "stream": false, "truncate": false, "shift": false,
      "options": {"num_predict": 4096, "num_ctx": 8192, "temperature": 0.4},
      "messages": [{"role": "system", "content": "S"}, {"role": "user", "content": "U"}]})"));
}

TEST(OllamaRequest, HasAWindowThatFitsAnyPromptAndItsReply) {
  for (const auto& [bytes, window] :
       {std::pair{0, 8192}, {3500, 8192}, {4000, 16384}, {20'000, 32768}, {100'000, 131072}}) {
    EXPECT_EQ(body_of(*ollama_api(), call_of_bytes(bytes))["options"]["num_ctx"], value{window});
  }
  EXPECT_EQ(body_of(*ollama_api(R"({"max_tokens": 9000})"), produce_call)["options"]["num_ctx"],
            value{16384});
}

TEST(OllamaRequest, TakesParamsInOllamasWordsOrOpenAis) {
  for (const char* params :
       {R"({"max_tokens": 9, "num_ctx": 512, "temperature": null, "stop": "x", "reasoning_effort": "none",
            "response_format": {"type": "json_object"}, "keep_alive": "1h"})",
        R"({"options": {"num_predict": 9, "num_ctx": 512, "temperature": null, "stop": ["x"]}, "think": false,
            "format": "json", "keep_alive": "1h"})"}) {
    EXPECT_EQ(body_of(*ollama_api(params), {.user = "U"}),
              json(R"({"model": "m", "stream": false, "truncate": false, "shift": false, "think": false,
        "format": "json", "keep_alive": "1h", "options": {"num_predict": 9, "num_ctx": 512, "stop": ["x"]},
        "messages": [{"role": "user", "content": "U"}]})"));
    EXPECT_EQ(output_cap(ollama_api(params)->provider(), produce_call), 9);
  }
}

TEST(OllamaRequest, OfAJudgeIsInJsonModeOnTheModelAsItIsLoaded) {
  const value body = body_of(*ollama_api(R"({"num_ctx": 4096, "num_thread": 2, "top_k": 5})"), judge_call);
  EXPECT_EQ(body["format"], "json");
  EXPECT_EQ(body["think"], value{false});
  EXPECT_EQ(body["options"],
            json(R"({"num_predict": 2048, "num_ctx": 4096, "temperature": 0.0, "num_thread": 2})"));
}

TEST(OllamaRequest, GoesToTheNativeApiHoweverTheAddressIsWritten) {
  for (const char* url : {"http://api", "http://api/", "http://api/v1/", "http://api/api"}) {
    const http_endpoint endpoint = make_ollama_dialect(ollama_at(url))->endpoint("");
    EXPECT_EQ(endpoint.url, "http://api/api/chat");
    EXPECT_TRUE(endpoint.headers.empty());
  }
  EXPECT_THAT(ollama_api()->endpoint("k").headers, testing::ElementsAre("Authorization: Bearer k"));
}

TEST(OllamaReply, HasTextThinkingAndCounts) {
  const call_result result = result_of(*ollama_api(), {.status = 200, .body = R"({"done": true,
      "message": {"content": "yes", "thinking": "hm"}, "done_reason": "length",
      "prompt_eval_count": 24, "eval_count": 20})"});
  EXPECT_EQ(result.text, "yes");
  EXPECT_EQ(result.reasoning, "hm");
  EXPECT_TRUE(result.truncated);
  EXPECT_EQ(result.usage, (token_usage{24, 20}));
}

TEST(OllamaReply, ThatRepeatedItselfUntilItWasGivenUpIsBrokenOffInEitherApi) {
  const call_result native = result_of(
      *ollama_api(), {.status = 200, .body = R"({"message": {"content": "no no"}, "done": false})"});
  const call_result compatible = result_of(*openai_api(), {.status = 200, .body = R"({
      "system_fingerprint": "fp_ollama", "choices": [{"message": {"content": "no no"}, "finish_reason": null}],
      "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}})"});
  for (const call_result& result : {native, compatible}) {
    EXPECT_TRUE(result.broken_off);
    EXPECT_GT(result.usage.total(), 0);
  }
}

TEST(OllamaReply, InJsonModeIsWholeWhenOnlyBlanksWereCut) {
  const auto is_whole = [](const char* params, const char* text, bool done) {
    const value reply =
        value_map{{"message", value_map{{"content", text}}}, {"done", done}, {"done_reason", "length"}};
    const call_result result = result_of(*ollama_api(params), {.status = 200, .body = to_json(reply)});
    return !result.truncated && !result.broken_off;
  };
  for (const bool done : {true, false}) {
    EXPECT_TRUE(is_whole(R"({"format": "json"})", "{\"team\": \"billing\"}\n\n\t\t\t", done));
    EXPECT_FALSE(is_whole(R"({"format": "json"})", "{\"team\": \n\n\t\t\t", done));
    EXPECT_FALSE(is_whole("{}", "{\"team\": \"billing\"}\n\n", done));
  }
}

/// A model that cannot think, on a computer with memory for a window of 32,768.
void answer_as_ollama(const httplib::Request& request, httplib::Response& response) {
  const value body = json(request.body);
  response.body = R"({"message": {"content": "yes"}, "done": true, "done_reason": "stop"})";
  if (body["think"].truthy()) {
    response.status = 400;
    response.body = R"({"error": "\"m\" does not support thinking"})";
  } else if (body["options"]["num_ctx"].integer_or(0) > 32768) {
    response.status = 500;
    response.body = R"({"error": "model requires more system memory"})";
  }
}

TEST(OllamaBackend, KeepsTheLargestWindowThatWorked) {
  const http_server server{answer_as_ollama};
  const auto backend = make_model_backend(ollama_at(server.url()), "");
  for (const auto& [bytes, window] :
       {std::pair{10, 8192}, {20'000, 32768}, {10, 32768}, {100'000, 131072}, {10, 32768}}) {
    attempt(*backend, call_of_bytes(bytes));
    EXPECT_EQ(json(server.requests().back().body)["options"]["num_ctx"], value{window});
  }
}

TEST(OllamaBackend, AsksForThinkingUntilTheModelRefusesIt) {
  const http_server server{answer_as_ollama};
  const auto backend = make_model_backend(ollama_at(server.url()), "");
  EXPECT_EQ(attempt(*backend, {.user = "U", .reason = true}).status, call_status::adjusted);
  EXPECT_EQ(attempt(*backend, {.user = "U", .reason = true}).text, "yes");
}

}  // namespace
}  // namespace mkfan
