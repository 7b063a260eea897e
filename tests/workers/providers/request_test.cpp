#include <rapidcheck/gtest.h>

#include "tests/workers/providers/helpers.hpp"

namespace mkfan {
namespace {

using testing::ElementsAre;

value fields_of(const dialect& api, const model_call& call, const refused_fields& refused = {}) {
  return api.fields(call, {refused});
}

TEST(OpenAiRequest, HasTwoMessagesAndACap) {
  EXPECT_EQ(body_of(*openai_api(), produce_call),
            json(R"({"model": "m", "max_tokens": 4096, "temperature": 0.4,
      "messages": [{"role": "system", "content": "S"}, {"role": "user", "content": "U"}]})"));
}

TEST(OpenAiRequest, ParamsOverrideAddAndRemoveFields) {
  const auto api = openai_api(R"({"max_completion_tokens": 99, "temperature": null, "stop": ["x"]})");
  EXPECT_EQ(fields_of(*api, produce_call), json(R"({"max_tokens": 99, "stop": ["x"]})"));
  EXPECT_EQ(fields_of(*openai_api(R"({"temperature": 0})"), produce_call)["temperature"], value{0});
}

TEST(OpenAiRequest, AJudgeHasItsOwnModelAndFields) {
  provider_config provider = provider_at("https://models.test", R"({"top_p": 0.5})");
  provider.judge = "j";
  const auto api = make_openai_dialect(provider);
  EXPECT_EQ(body_of(*api, judge_call)["model"], "j");
  EXPECT_EQ(fields_of(*api, judge_call),
            json(R"({"max_tokens": 2048, "temperature": 0.0, "response_format": {"type": "json_object"}})"));
}

TEST(Request, OfAJudgeTakesTheJudgesParams) {
  provider_config provider = provider_at("https://models.test", R"({"max_tokens": 25000, "top_p": 0.5})");
  EXPECT_EQ(output_cap(provider, judge_call), 25000);
  provider.judge_params =
      json(R"({"max_tokens": 64, "reasoning_effort": "low", "response_format": null})").entries();
  EXPECT_EQ(fields_of(*make_openai_dialect(provider), judge_call),
            json(R"({"max_tokens": 64, "temperature": 0.0, "reasoning_effort": "low"})"));
  provider.judge_params = json(R"({"thinking": "adaptive"})").entries();
  EXPECT_EQ(fields_of(*make_anthropic_dialect(provider), judge_call)["thinking"]["type"], "adaptive");
}

TEST(Request, HasNoTemperatureForAModelThatWantsItsOwn) {
  for (const auto& [model, has_one] :
       std::initializer_list<std::pair<const char*, bool>>{{"gemini-3.8-flash", false},
                                                           {"google/gemini-3.5-flash-lite", false},
                                                           {"gemini-2.5-pro", true},
                                                           {"claude-sonnet-5", false},
                                                           {"claude-opus-4-8", false},
                                                           {"claude-haiku-4-5", true},
                                                           {"anthropic/claude-sonnet-4.6", true},
                                                           {"qwen3:8b", true}}) {
    provider_config provider = provider_at("https://models.test");
    provider.tiers.fill({model});
    for (const auto& api : {make_openai_dialect(provider), make_anthropic_dialect(provider)}) {
      EXPECT_EQ(api->fields(produce_call, {}).contains("temperature"), has_one) << model;
      EXPECT_EQ(api->fields(judge_call, {}).contains("temperature"), has_one) << model;
    }
  }
}

TEST(OpenAiRequest, KnowsEachServicesSpelling) {
  const auto fields_at = [](const char* url, const char* params, const model_call& call = produce_call) {
    return fields_of(*make_openai_dialect(provider_at(url, params)), call);
  };
  for (const char* url :
       {"https://api.openai.com/v1", "https://eu.api.openai.com/v1",
        "https://team.openai.azure.com/openai/v1", "https://team.services.ai.azure.com/openai/v1",
        "https://team.openai.azure.us/openai/v1"}) {
    EXPECT_EQ(fields_at(url, R"({"max_tokens": 9})"),
              json(R"({"max_completion_tokens": 9, "temperature": 0.4})"));
  }
  EXPECT_EQ(fields_at("https://api.deepseek.com", R"({"thinking": {"type": "enabled"}})"),
            json(R"({"max_tokens": 4096, "thinking": {"type": "enabled"}})"));
  EXPECT_EQ(fields_at("https://api.deepseek.com", "{}", judge_call)["thinking"]["type"], "disabled");
  EXPECT_EQ(
      fields_at("https://generativelanguage.googleapis.com", R"({"thinking_level": "high"})")["extra_body"],
      json(R"({"google": {"thinking_config": {"thinking_level": "high"}}})"));
}

TEST(Endpoint, FollowsTheBaseUrl) {
  const http_endpoint plain = make_openai_dialect(provider_at("https://models.test/v1/"))->endpoint("");
  EXPECT_EQ(plain.url, "https://models.test/v1/chat/completions");
  EXPECT_THAT(plain.headers, ElementsAre("Authorization: Bearer unused"));

  const http_endpoint azure =
      make_openai_dialect(provider_at("https://t.openai.azure.com/d?v=1"))->endpoint("k");
  EXPECT_EQ(azure.url, "https://t.openai.azure.com/d/chat/completions?v=1");
  EXPECT_THAT(azure.headers, ElementsAre("api-key: k"));

  const http_endpoint anthropic = anthropic_api()->endpoint("k");
  EXPECT_EQ(anthropic.url, "https://models.test/v1/messages");
  EXPECT_THAT(anthropic.headers, ElementsAre("x-api-key: k", "anthropic-version: 2023-06-01"));
}

TEST(AnthropicRequest, HasTheSystemTextApart) {
  EXPECT_EQ(body_of(*anthropic_api(), produce_call), json(R"({"model": "m", "max_tokens": 4096,
      "temperature": 0.4, "system": "S", "messages": [{"role": "user", "content": "U"}]})"));
}

TEST(AnthropicRequest, ThinkingTakesThePlaceOfTemperature) {
  EXPECT_EQ(fields_of(*anthropic_api(R"({"thinking": "adaptive", "effort": "high"})"), produce_call),
            json(R"({"max_tokens": 4096, "thinking": {"type": "adaptive", "display": "summarized"},
                     "output_config": {"effort": "high"}})"));
}

TEST(AnthropicRequest, ThinkingIsOffForAJudgeAndWhereItIsDisabled) {
  EXPECT_EQ(fields_of(*anthropic_api(R"({"thinking": "adaptive"})"), judge_call)["thinking"]["type"],
            "disabled");
  EXPECT_EQ(fields_of(*anthropic_api(R"({"thinking": "disabled"})"), {.reason = true})["thinking"]["type"],
            "disabled");
}

TEST(AnthropicRequest, TriesEachKindOfThinkingOnce) {
  refused_fields refused;
  for (const char* kind : {"adaptive", "enabled"}) {
    const value thinking = fields_of(*anthropic_api(), {.reason = true}, refused)["thinking"];
    EXPECT_EQ(thinking["type"], kind);
    refused.add("thinking", thinking);
  }
  EXPECT_THAT(anthropic_api()->fields({.reason = true}, {refused}).keys(),
              ElementsAre("max_tokens", "temperature"));
}

TEST(AnthropicRequest, ThinksAsLittleAsTheModelAllows) {
  refused_fields refused;
  for (const char* kind : {"disabled", "between_tools"}) {
    const value thinking = fields_of(*anthropic_api(), judge_call, refused)["thinking"];
    EXPECT_EQ(thinking["type"], kind);
    refused.add("thinking", thinking);
  }
  EXPECT_EQ(fields_of(*anthropic_api(), judge_call, refused)["output_config"]["effort"], "low");
}

RC_GTEST_PROP(Request, CarriesAnyTextUnchanged, ()) {
  const model_call call{.system = *any_text(), .user = *any_text()};
  for (const auto& api : {openai_api(), anthropic_api(), ollama_api()}) {
    const value body = body_of(*api, call);
    RC_ASSERT(body["messages"].items().back()["content"].text() == call.user);
  }
}

}  // namespace
}  // namespace mkfan
