#include "tests/workers/config/project.hpp"
#include "workers/config/provider_config.hpp"

namespace mkfan {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Config : public project_test {
protected:
  std::string refusal(const std::string& yaml) {
    return refusal_of([&] { static_cast<void>(find_provider(load(yaml))); });
  }
  std::string key_refusal() {
    return refusal_of([&] { static_cast<void>(key()); });
  }
  std::string key() {
    const runtime_config config = load();
    return provider_key(config, find_provider(config));
  }
};

TEST_F(Config, AKeyFileIsReadWhenNoVariableGivesAKey) {
  load(with_provider("hetzner", "api_key_file: ~/key"));
  EXPECT_THAT(key_refusal(), testing::HasSubstr(home.path() + "/key"));
  home.write("key", " from-the-file\n");
  EXPECT_EQ(key(), "from-the-file");
  set("HETZNER_INFERENCE_API_KEY", "from-the-variable");
  EXPECT_EQ(key(), "from-the-variable");
}

TEST_F(Config, AzureHasNoAddressOfItsOwn) {
  EXPECT_THAT(refusal(with_provider("azure")), testing::HasSubstr("has no 'base_url'"));
  EXPECT_EQ(refusal(with_provider("azure", "base_url: https://team.test/openai/v1")), "");
}

TEST_F(Config, EachLayerHidesThoseBelowIt) {
  const auto expect_in_use = [](const runtime_config& config, config_layer layer, const char* active) {
    EXPECT_EQ(config.layer, layer);
    EXPECT_EQ(find_provider(config).name, active);
  };
  home.write(".config/mklang/runtime.yaml", with_provider("xai"));
  expect_in_use(load(), config_layer::user, "xai");
  home.write("xdg/mklang/runtime.yaml", with_provider("google"));
  set("XDG_CONFIG_HOME", home / "xdg");
  expect_in_use(load(), config_layer::user, "google");
  home.write("own/runtime.yaml", with_provider("local"));
  set("MKLANG_CONFIG_DIR", home / "own");
  expect_in_use(load(), config_layer::user, "local");
  expect_in_use(load(with_provider("openai")), config_layer::project, "openai");
  set("MKLANG_CONFIG", home.write("named.yaml", with_provider("mistral")));
  expect_in_use(load(), config_layer::variable, "mistral");
  expect_in_use(load_config(project.path(), home.write("flag.yaml", "active: sim")), config_layer::flag,
                "sim");
}

TEST_F(Config, ANamedFileThatIsMissingIsNotPassedOver) {
  load(with_provider("openai"));
  set("MKLANG_CONFIG", project / "config/runtime.yml");
  EXPECT_THAT(refusal_of([&] { static_cast<void>(load()); }), HasSubstr("did you mean"));
}

TEST_F(Config, WarnsOfAFileUnderANameThatIsNotRead) {
  project.write("config/runtime.yml", with_provider("openai"));
  EXPECT_THAT(load().warnings, ElementsAre(testing::Field(&diagnostic::code, "misplaced-config")));
}

TEST_F(Config, EveryDefaultProviderIsComplete) {
  const runtime_config config = load(std::string{default_config_text()});
  EXPECT_TRUE(config.warnings.empty());
  EXPECT_EQ(provider_names(config).size(), 9);
  for (const std::string& name : provider_names(config)) {
    const provider_config provider = find_provider(config, name);
    EXPECT_EQ(provider.base_url.empty(), name == "sim");
    EXPECT_EQ(provider.key_required, name != "sim" && name != "local");
  }
}

TEST_F(Config, ReadsEveryField) {
  const provider_config provider = find_provider(load(with_provider("mine", R"(protocol: anthropic
    base_url: https://models.test
    api_key_env: MY_KEY
    judge: j
    finish_reasons: [finished]
    params: {fast: {max_tokens: 50}}
    limits: {requests_per_minute: 0.5, tokens_per_minute: 2_000_000, retries: 0}
    prices: {f: {input: 0.25, output: 2}})")));
  EXPECT_EQ(provider.protocol, provider_protocol::anthropic);
  EXPECT_EQ(provider.api_key_env, "MY_KEY");
  EXPECT_EQ(provider.judge, "j");
  EXPECT_THAT(provider.finish_reasons, ElementsAre("finished"));
  EXPECT_EQ(provider.tier(model_tier::reasoning).model, "r");
  EXPECT_EQ(provider.tier(model_tier::fast).params["max_tokens"].integer_or(0), 50);
  EXPECT_EQ(provider.limits.requests_per_minute, 0.5);
  EXPECT_EQ(provider.limits.tokens_per_minute, 2e6);
  EXPECT_EQ(provider.limits.retries, 0);
  EXPECT_EQ(provider.limits.timeout_seconds, std::nullopt);
  EXPECT_EQ(provider.prices.at("f").usual.output, 2);
}

TEST_F(Config, KnowsWhoTakesBatches) {
  const auto batch = [&](const char* name, const char* fields = "") {
    return find_provider(load(with_provider(name, fields))).batch;
  };
  EXPECT_TRUE(batch("openai").is_offered);
  EXPECT_TRUE(batch("anthropic").is_offered);
  EXPECT_TRUE(batch("mine", "protocol: openai_compat\n    base_url: https://models.test").is_offered);
  for (const char* name : {"deepseek", "local", "sim"}) {
    EXPECT_FALSE(batch(name).is_offered) << name;
  }
  EXPECT_THAT(batch("xai", "batch: {}"), testing::FieldsAre(true, 60, 0.5));
  EXPECT_THAT(batch("xai", "batch: {poll_seconds: 5, price_share: 0.8}"), testing::FieldsAre(true, 5, 0.8));
  EXPECT_THAT(refusal(with_provider("local", "batch: {}")), HasSubstr("no batch API"));
}

TEST_F(Config, AKeyGoesOnlyToItsOwnService) {
  const provider_config google = find_provider(load(with_provider("google", "protocol: openai_compat")));
  EXPECT_THAT(google.base_url, HasSubstr("googleapis.com"));
  EXPECT_EQ(google.api_key_env, "GEMINI_API_KEY");

  set("OPENAI_API_KEY", "real");
  load(with_provider("openai", "base_url: https://models.test/v1"));
  EXPECT_EQ(key(), "");
  EXPECT_THAT(refusal(with_provider("mine", "protocol: openai_compat")), HasSubstr("no 'base_url'"));
}

TEST_F(Config, LocalIsOllamaUnlessItHasAnAddressOfItsOwn) {
  const auto local = [&](const char* fields) {
    const provider_config provider = find_provider(load(with_provider("local", fields)));
    return std::tuple{provider.protocol, provider.base_url, provider.api_key_env};
  };
  using enum provider_protocol;
  using testing::FieldsAre;
  EXPECT_EQ(find_provider(load(std::string{default_config_text()}), "local").protocol, ollama);
  EXPECT_THAT(local(""), FieldsAre(ollama, "http://localhost:11434", "LOCAL_API_KEY"));
  EXPECT_THAT(local("protocol: openai_compat"),
              FieldsAre(openai, "http://localhost:11434/v1", "LOCAL_API_KEY"));
  EXPECT_THAT(local("base_url: http://localhost:11434/v1"),
              FieldsAre(openai, "http://localhost:11434/v1", "LOCAL_API_KEY"));
  EXPECT_THAT(local("base_url: http://gpu.test:8000/v1"), FieldsAre(openai, "http://gpu.test:8000/v1", ""));
  EXPECT_THAT(refusal(with_provider("openai", "protocol: ollama")), HasSubstr("no 'base_url'"));
}

TEST_F(Config, RefusesParamsThatLetOllamaCutOrRunOn) {
  for (const char* params : {"{truncate: true}", "{shift: true}", "{num_predict: -1}", "{num_ctx: 8k}",
                             "{options: 5}", "{options: {num_predict: -1}}"}) {
    EXPECT_THAT(refusal(with_provider("local", std::string{"params: {fast: "} + params + "}")),
                HasSubstr("runtime.yaml:5:"))
        << params;
  }
}

TEST_F(Config, ADefaultTierThatThinksHardHasRoomForItAndItsJudgeReservesLittle) {
  const runtime_config config = load(std::string{default_config_text()});
  for (const std::string& name : config.document.root["providers"].entries().keys()) {
    const provider_config provider = find_provider(config, name);
    EXPECT_GE(provider.tier(model_tier::reasoning).params["max_tokens"].integer_or(0), 12'000) << name;
    EXPECT_TRUE(name == "local" || !provider.judge.empty() || provider.judge_params.contains("max_tokens"))
        << name;
  }
}

TEST_F(Config, ObeysTheVariablesOfOpenAisSdk) {
  project.write(".env", "OPENAI_BASE_URL=https://gateway.test/v1\nOPENAI_PROJECT_ID=proj_1\n");
  const provider_config provider = find_provider(load(with_provider("openai")));
  EXPECT_EQ(provider.base_url, "https://gateway.test/v1");
  EXPECT_THAT(provider.headers, ElementsAre("OpenAI-Project: proj_1"));
  EXPECT_TRUE(find_provider(load(with_provider("xai"))).headers.empty());
}

TEST_F(Config, NamesThePlaceAndTheCauseOfAMistake) {
  for (const auto& [fields, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"limit: {retries: 1}", "'limits'"},
           {"limits: {requests_per_minute: '5,000'}", "plain digits"},
           {"limits: {requests_per_minute: 0}", "must be a number from"},
           {"limits: {retries: 1.5}", "whole number"},
           {"limits: {timeout_seconds: .inf}", "must be a number from"},
           {"batch: true", "must be a map"},
           {"batch: {poll: 5}", "poll_seconds"},
           {"batch: {poll_seconds: 0}", "must be a number from"},
           {"batch: {price_share: 50}", "from 0.01 to 1"},
           {"prices: {f: {input: 1}}", "needs 'output'"},
           {"prices: {f: {input: 1, output: 1, cached_input: -1}}", "plain digits"},
           {"prices: {f: {input: 1, output: 1, long_prompts: [{input: 2, output: 2}]}}", "needs 'above'"},
           {"prices: {f: {input: $1, output: 1}}", "plain digits"},
           {"params: {fast: {n: 3}}", "cannot be a param"},
           {"params: {fast: {max_tokens: 0}}", "from 1 up"},
           {"finish_reasons: finished", "must be a list"},
           {"finish_reasons: [1]", "must be text"},
           {"protocol: openai", "openai_compat"},
           {"base_url: localhost:8000", "not an http or https URL"},
           {"api_key_env: ${MY_KEY}", "name of a variable"}}) {
    EXPECT_THAT(refusal(with_provider("openai", fields)),
                AllOf(HasSubstr("runtime.yaml:5:"), HasSubstr(cause)));
  }
  EXPECT_THAT(refusal(with_provider("mine")), HasSubstr("which API it speaks"));
  EXPECT_THAT(refusal("active: smi"), AllOf(HasSubstr("runtime.yaml:1:"), HasSubstr("sim")));
  EXPECT_THAT(refusal("active:\u00A0sim # mine\n\n# a\n# b\nproviders: {}"), HasSubstr("no-break space"));
  EXPECT_THAT(refusal(""), HasSubstr("must be a map"));
}

TEST_F(Config, WarnsOfParamsThatAnthropicIsNotSent) {
  const runtime_config config =
      load(with_provider("anthropic", "params: {fast: {thinking: adaptive, temperature: 0}}"));
  EXPECT_THAT(config.warnings, ElementsAre(testing::Field(&diagnostic::message, HasSubstr("temperature"))));
}

TEST_F(Config, NeverQuotesAKeyThatWasPastedIntoIt) {
  const std::string key = "sk-Pasted0123456789abcdefghij";
  for (const std::string& yaml :
       {with_provider("openai", "api_key_env: " + key), with_provider("openai", "api_key: " + key),
        with_provider("openai", "api_key_env: gsk_" + key.substr(3)),
        with_provider("openai", "api_key_env: " + key + ": ["), "active: a\nproviders: {a: " + key + "}",
        "OPENAI_API_KEY=" + key}) {
    EXPECT_THAT(refusal(yaml), AllOf(HasSubstr("runtime.yaml"), Not(HasSubstr("Pasted")))) << yaml;
  }
}

TEST_F(Config, AKeyComesFromTheFirstLayerThatIsNotEmpty) {
  load(with_provider("openai"));
  EXPECT_THAT(key_refusal(), HasSubstr("OPENAI_API_KEY is not set"));
  set("OPENAI_API_KEY", "");
  project.write(".env", "OPENAI_API_KEY=\n");
  const std::string users = home.write(".config/mklang/.env", "OPENAI_API_KEY=user\n");
  EXPECT_EQ(key(), "user");
  EXPECT_EQ(load().environment.source_of("OPENAI_API_KEY"), users);
  project.write(".env", "OPENAI_API_KEY=project\n");
  EXPECT_EQ(key(), "project");
  set("OPENAI_API_KEY", " process\r\n");
  EXPECT_EQ(key(), "process");
}

TEST_F(Config, RefusesAKeyThatCannotBeOne) {
  load(with_provider("openai"));
  for (const char* text : {R"("secret\nX-Other: 1")", "“secret”", "Bearer secret"}) {
    project.write(".env", std::string{"OPENAI_API_KEY="} + text);
    EXPECT_THAT(key_refusal(),
                AllOf(HasSubstr("OPENAI_API_KEY in " + project / ".env"), Not(HasSubstr("secret"))));
  }
}

TEST_F(Config, AVirtualEnvironmentIsNoEnvFile) {
  project.write(".env/pyvenv.cfg", "");
  EXPECT_TRUE(load().environment.files.empty());
}

TEST_F(Config, KnowsEveryVariableThatMayHoldAKey) {
  EXPECT_THAT(key_variables(load(with_provider("openai", "api_key_env: MY_KEY"))),
              AllOf(Contains("MY_KEY"), Contains("ANTHROPIC_API_KEY"), Not(Contains(""))));
}

TEST(ProviderProtocol, KeepsItsNumberInCacheKeys) {
  EXPECT_EQ(stored_number(provider_protocol::openai), 0);
  EXPECT_EQ(stored_number(provider_protocol::anthropic), 1);
  EXPECT_EQ(stored_number(provider_protocol::sim), 2);
  EXPECT_EQ(stored_number(provider_protocol::ollama), 3);
}

}  // namespace
}  // namespace mkfan
