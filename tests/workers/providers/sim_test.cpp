#include "workers/providers/sim.hpp"

#include <rapidcheck/gtest.h>

#include "base/text.hpp"
#include "runtime/schema/schema.hpp"
#include "tests/workers/providers/helpers.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

provider_config sim_provider(std::chrono::milliseconds latency = 0ms) {
  provider_config provider = provider_at("");
  provider.protocol = provider_protocol::sim;
  provider.latency = latency;
  return provider;
}

std::string sim_text(std::string system, const std::string& nonce = "0a1b") {
  const std::string user = "Read this ticket closely, and then do as you were told with it.\n<data-" + nonce +
                           ">\nMy card was charged twice\n</data-" + nonce + ">";
  return simulate_reply(sim_provider(), {.system = std::move(system), .user = user}).text;
}

TEST(Sim, QuotesItsDataWhateverTheNonce) {
  EXPECT_EQ(sim_text("A summary."), "My card was charged twice");
  EXPECT_EQ(sim_text("A summary.", "ffff"), "My card was charged twice");
}

TEST(Sim, GivesTheFormThatIsAskedFor) {
  EXPECT_THAT(sim_text("Exactly one of: billing, bug or other."), testing::AnyOf("billing", "bug", "other"));
  EXPECT_EQ(json(sim_text("Reply with one JSON array.")).items().size(), 3);
  EXPECT_THAT(json(sim_text(R"(JSON like {"label": L, "why": W})")).entries().keys(),
              testing::ElementsAre("label", "why"));
  const value labels = json(sim_text(R"(JSON with "team" (one of a, b) and "urgency" (one of low, high).)"));
  EXPECT_THAT(labels["team"].text(), testing::AnyOf("a", "b"));
  EXPECT_THAT(labels["urgency"].text(), testing::AnyOf("low", "high"));
  EXPECT_EQ(json(simulate_reply(sim_provider(), judge_call).text)["choice"], value{1});
}

TEST(Sim, FollowsASchema) {
  const value schema = json(R"({"type": "object", "properties": {"label": {"enum": ["bug"]},
      "score": {"type": "integer", "minimum": 1}, "tags": {"type": "array", "items": {"const": 7}},
      "why": {"type": ["string", "null"], "maxLength": 2}}})");
  EXPECT_EQ(json(sim_text("It must satisfy this JSON Schema: " + to_json(schema) + "\n\nMore.")),
            json(R"({"label": "bug", "score": 1, "tags": [7], "why": "My"})"));
  EXPECT_EQ(sim_text(R"(JSON Schema: {"enum": ["bug"]})"), "bug");
}

TEST(Sim, SatisfiesWhatGeneratorsWrite) {
  for (const char* text :
       {R"({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 0.1})",
        R"({"type": "number", "minimum": 0.25, "multipleOf": 0.1})",
        R"({"type": "integer", "exclusiveMaximum": -3})", R"({"type": "string", "minLength": 200})",
        R"({"type": "string", "format": "date-time"})",
        R"({"type": "string", "format": "date", "pattern": "^1999-01-0[1-9]$"})",
        R"({"type": "string", "pattern": "^[A-Z]{3}-\\d+$", "description": "JSON Schema: 1"})",
        R"({"prefixItems": [{"type": "integer"}, {"format": "uuid"}], "items": false})",
        R"({"items": {"type": "integer"}, "uniqueItems": true, "minItems": 3})",
        R"({"type": "object", "propertyNames": {"enum": ["a"]}, "additionalProperties": {"type": "null"}})",
        R"({"oneOf": [{"required": ["a"]}, {"required": ["a", "b"]}, {"const": 1}]})",
        R"({"required": ["kids"], "properties": {"kids": {"type": "array", "items": {"$ref": "#"}}}})",
        R"({"anyOf": [{"type": "object", "required": ["a", "b"], "additionalProperties": {"$ref": "#"}},
                         {"type": "integer"}]})"}) {
    const std::string reply = sim_text("Reply with one JSON value. JSON Schema: " + to_json(json(text)));
    EXPECT_EQ(json_schema{json(text)}.violation(json(reply)), std::nullopt) << text << "\n" << reply;
  }
}

TEST(Sim, AnswersEvenWhenNothingFitsTheSchema) {
  EXPECT_NE(
      sim_text(
          R"(JSON Schema: {"type": "object", "required": ["a"], "additionalProperties": {"$ref": "#"}})"),
      "");
  EXPECT_EQ(sim_text("JSON Schema: see above"), R"({"summary": "My card was charged twice"})");
}

RC_GTEST_PROP(Sim, ShrinksAnyPromptToValidText, ()) {
  const model_call call{.system = *any_text(), .user = "A prompt:" + *any_text() + *any_text()};
  const std::string text = simulate_reply(sim_provider(), call).text;
  RC_ASSERT(!find_invalid_utf8(text));
  RC_ASSERT(!text.empty() && text.size() < call.user.size() / 2);
}

TEST(Sim, AnswersAfterItsLatencyUnlessTheDeadlineComesFirst) {
  for (const auto latency : {0ms, 5ms}) {
    const call_result result = attempt(*make_model_backend(sim_provider(latency), ""), produce_call);
    EXPECT_EQ(result.status, call_status::ok);
    EXPECT_GT(result.usage.output, 0);
  }
  EXPECT_EQ(attempt(*make_model_backend(sim_provider(1h), ""), produce_call, 1ms).status,
            call_status::transient);
}

TEST(Sim, DestructionAbandonsWhatIsWaiting) {
  bool called = false;
  make_model_backend(sim_provider(1h), "")->start(produce_call, 2h, [&](const call_result&) {
    called = true;
  });
  EXPECT_FALSE(called);
}

}  // namespace
}  // namespace mkfan
