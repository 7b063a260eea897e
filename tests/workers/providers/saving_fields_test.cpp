#include "tests/workers/providers/helpers.hpp"
#include "workers/providers/prefix_cache.hpp"

namespace mkfan {
namespace {

constexpr std::string_view closed_schema =
    R"({"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"], "additionalProperties": false})";
constexpr std::string_view open_schema =
    R"({"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]})";

model_call held_to(std::string_view schema) {
  return {.system = "S", .user = "U", .schema = json(schema)};
}

model_call sharing(std::size_t system_bytes, std::size_t user_bytes) {
  return {.system = std::string(system_bytes, 's'),
          .user = std::string(user_bytes, 'u') + "row",
          .shared_bytes = user_bytes,
          .caches_prefix = true};
}

std::unique_ptr<dialect> api_of_model(const char* model, std::string_view params = "{}") {
  provider_config provider = provider_at("https://models.test/v1", params);
  provider.tiers[1].model = model;
  return make_openai_dialect(provider);
}

std::string field_refused_by(const dialect& api, const model_call& call, int status, const value& error) {
  const http_reply reply{.status = status, .body = to_json(value_map{{"error", error}})};
  return read_exchange(api, {.fields = api.fields(call, {}), .call = call}, reply, "", {}).refused_field;
}

TEST(StructuredOutput, GoesWhereEachApiTakesIt) {
  const model_call call = held_to(closed_schema);
  const value form = body_of(*openai_api(), call)["response_format"];
  EXPECT_EQ(form["type"], "json_schema");
  EXPECT_EQ(form["json_schema"], (value_map{{"name", "output"}, {"strict", true}, {"schema", call.schema}}));
  EXPECT_EQ(body_of(*anthropic_api(R"({"effort": "low"})"), call)["output_config"],
            (value_map{{"effort", "low"},
                       {"format", value_map{{"type", "json_schema"}, {"schema", call.schema}}}}));
  EXPECT_EQ(body_of(*ollama_api(), call)["format"], call.schema);
}

std::string system_sent_by(const dialect& api, std::string_view schema, const model_history& history = {}) {
  return request_for(api, {.system = "Do. Schema. Go.", .schema = json(schema), .schema_note = {3, 8}},
                     history)
      .call.system;
}

TEST(StructuredOutput, IsNotRepeatedToAModelThatReadsAllOfIt) {
  const auto openai = make_openai_dialect(provider_at("https://api.openai.com/v1", "{}"));
  const auto anthropic = make_anthropic_dialect(provider_at("https://api.anthropic.com", "{}"));
  EXPECT_EQ(system_sent_by(*openai, closed_schema), "Do. Go.");
  EXPECT_EQ(system_sent_by(*anthropic, closed_schema), "Do. Go.");

  model_history refused;
  refused.refused.add(schema_field, {});
  for (const std::string& system :
       {system_sent_by(*openai, closed_schema, refused), system_sent_by(*anthropic, open_schema),
        system_sent_by(*openai, R"({"type": "object", "minProperties": 1})"),
        system_sent_by(*openai_api(), closed_schema), system_sent_by(*anthropic_api(), closed_schema),
        system_sent_by(*ollama_api(), closed_schema)}) {
    EXPECT_EQ(system, "Do. Schema. Go.");
  }
}

TEST(StructuredOutput, ClosesNoObjectAndRequiresNoMore) {
  const value open = body_of(*openai_api(), held_to(open_schema))["response_format"]["json_schema"];
  EXPECT_EQ(open["strict"], value{false});
  EXPECT_EQ(open["schema"]["additionalProperties"], value{true});
  EXPECT_TRUE(body_of(*anthropic_api(), held_to(open_schema))["output_config"].is_null());

  const model_call optional = held_to(
      R"({"type": "object", "properties": {"a": {"type": "string"}}, "additionalProperties": false})");
  EXPECT_EQ(body_of(*openai_api(), optional)["response_format"]["json_schema"]["strict"], value{false});
  EXPECT_EQ(body_of(*anthropic_api(), optional)["output_config"]["format"]["schema"]["required"], json("[]"));
}

TEST(StructuredOutput, YieldsToAParamAndToReasoning) {
  model_call call = held_to(closed_schema);
  constexpr std::string_view own = R"({"response_format": {"type": "json_object"}})";
  EXPECT_EQ(body_of(*openai_api(own), call)["response_format"], json(own)["response_format"]);
  EXPECT_EQ(body_of(*ollama_api(own), call)["format"], "json");
  for (const auto make : {openai_api, anthropic_api, ollama_api}) {
    EXPECT_FALSE(make(R"({"response_format": null})")->fields(call, {}).contains(schema_field));
  }
  call.reason = true;
  EXPECT_FALSE(openai_api()->fields(call, {}).contains(schema_field));
  EXPECT_FALSE(ollama_api()->fields(call, {}).contains(schema_field));
}

TEST(StructuredOutput, IsRefusedInManySpellings) {
  const model_call call = held_to(closed_schema);
  const auto api = anthropic_api(R"({"effort": "low"})");
  for (const auto& [status, message] : std::initializer_list<std::pair<int, const char*>>{
           {400, "This response_format type is unavailable now"},
           {400, "Invalid schema for response_format 'output': 'temperature' must be required"},
           {400, "output_config.format: not supported by this model"},
           {422, "The model does not support structured outputs"},
           {500, "Failed to parse grammar"},
           {404, "No endpoints found that can handle the requested parameters"}}) {
    EXPECT_EQ(field_refused_by(*api, call, status, message), schema_field) << message;
    EXPECT_NE(field_refused_by(*api, produce_call, status, message), schema_field) << message;
  }
  EXPECT_EQ(field_refused_by(*api, call, 400, "output_config.effort: not supported"), "output_config");
  EXPECT_EQ(field_refused_by(*api, call, 400, "The row is bad"), "");
  EXPECT_EQ(field_refused_by(*api, call, 400, "With its schema, the prompt is too long"), "");
}

TEST(StructuredOutput, OnceRefusedIsLeftOutWhateverTheSchema) {
  model_history history;
  history.refused.add(schema_field, openai_api()->fields(held_to(closed_schema), {})[schema_field]);
  EXPECT_FALSE(openai_api()->fields(held_to(open_schema), history).contains(schema_field));
}

TEST(CachePoint, IsAfterTheLastSharedText) {
  const value mark = json(R"({"type": "ephemeral"})");
  const value in_user = body_of(*anthropic_api(), sharing(10, 3000));
  EXPECT_EQ(in_user["system"], std::string(10, 's'));
  EXPECT_EQ(
      in_user["messages"].items().at(0)["content"],
      (value_list{value_map{{"type", "text"}, {"text", std::string(3000, 'u')}, {"cache_control", mark}},
                  value_map{{"type", "text"}, {"text", "row"}}}));

  const value in_system = body_of(*anthropic_api(), sharing(3000, 0));
  EXPECT_EQ(in_system["system"].items().at(0)["cache_control"], mark);
  EXPECT_EQ(in_system["messages"].items().at(0)["content"], "row");
  EXPECT_THAT(in_system.entries().keys(),
              testing::UnorderedElementsAre("model", "max_tokens", "temperature", "system", "messages"));
}

TEST(CachePoint, MakesNoBlankPart) {
  model_call call = sharing(10, 3000);
  call.user.replace(3000, 3, "\n");
  EXPECT_EQ(body_of(*anthropic_api(), call)["messages"].items().at(0)["content"].items().size(), 1);
  call = sharing(3000, 1);
  call.user.front() = '\n';
  EXPECT_EQ(body_of(*anthropic_api(), call)["messages"].items().at(0)["content"], "\nrow");
}

TEST(CachePoint, IsOnlyWhereItCanWork) {
  EXPECT_FALSE(anthropic_api()->fields(sharing(500, 500), {}).contains(mark_field));
  EXPECT_FALSE(api_of_model("gpt-5.6")->fields(sharing(500, 3000), {}).contains(mark_field));
  for (const char* model : {"gpt-5.5", "gpt-5", "gpt-4o", "gpt-35-turbo", "gpt-oss-120b", "qwen"}) {
    EXPECT_THAT(api_of_model(model)->fields(sharing(10, 5000), {}).keys(),
                testing::ElementsAre("max_tokens", "temperature"));
  }
  for (const char* model : {"gpt-5.6-luna", "openai/gpt-5.10", "gpt-6", "anthropic/claude-sonnet-5"}) {
    EXPECT_TRUE(api_of_model(model)->fields(sharing(10, 5000), {}).contains(mark_field)) << model;
  }
}

TEST(CachePoint, AtOpenAiHasAKeyForEachPrefix) {
  const auto api = api_of_model("gpt-5.6");
  model_call call = sharing(10, 5000);
  const value body = body_of(*api, call);
  EXPECT_EQ(body["messages"].items().at(1)["content"].items().at(0)["prompt_cache_breakpoint"]["mode"],
            "explicit");
  call.user += " and another";
  EXPECT_EQ(body_of(*api, call)["prompt_cache_key"], body["prompt_cache_key"]);
  EXPECT_NE(body_of(*api, sharing(10, 5001))["prompt_cache_key"], body["prompt_cache_key"]);
}

TEST(CachePoint, IsNotPaidForUnasked) {
  const model_call call{.user = std::string(5000, 'u')};
  EXPECT_EQ(body_of(*api_of_model("gpt-5.6"), call)["prompt_cache_options"]["mode"], "explicit");
  EXPECT_FALSE(api_of_model("gpt-5.6", R"({"prompt_cache_options": null})")
                   ->fields(call, {})
                   .contains("prompt_cache_options"));
}

TEST(CachePoint, CanBeRefused) {
  const model_call call = sharing(10, 5000);
  const auto api = api_of_model("gpt-5.6");
  EXPECT_EQ(field_refused_by(*api, call, 400, "No 'messages[1].content[0].prompt_cache_breakpoint'"),
            mark_field);
  EXPECT_EQ(field_refused_by(*api, call, 400, "prompt_cache_options is unavailable"), "prompt_cache_options");
  EXPECT_EQ(field_refused_by(*anthropic_api(), call, 400, "system.0.cache_control: no"), mark_field);
}

TEST(ForgoneTokens, AreThoseThatOnlyThePrefixCacheWouldKeep) {
  provider_config provider = provider_at("https://models.test");
  model_call call{.user = std::string(10'000, 'u'), .forgone_bytes = 5000};
  EXPECT_EQ(forgone_tokens(provider, call, {.input = 2000}), 0);
  call.forgone_to_nonce = true;
  EXPECT_EQ(forgone_tokens(provider, call, {.input = 2000, .cached = 100}), 900);
  call.forgone_to_nonce = false;
  provider.protocol = provider_protocol::anthropic;
  EXPECT_EQ(forgone_tokens(provider, call, {.input = 2000}), 1000);
}

}  // namespace
}  // namespace mkfan
