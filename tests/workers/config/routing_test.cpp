#include "workers/config/routing.hpp"

#include "tests/workers/config/project.hpp"
#include "workers/config/headers.hpp"

namespace mkfan {
namespace {

class Routing : public project_test {
protected:
  static std::string block(const std::string& name, const std::string& fields = "",
                           const std::string& reasoning = "r") {
    return "  " + name + ": {protocol: openai_compat, base_url: 'http://" + name +
           ".test', tiers: {fast: f, balanced: b, reasoning: " + reasoning + "}, " + fields + "}\n";
  }
  routing routes(const std::string& blocks) { return find_routing(load("active: a\nproviders:\n" + blocks)); }
  std::string refusal(const std::string& blocks) {
    return refusal_of([&] { routes(blocks); });
  }
  static std::string chain(const routing& found, const model_call& call) {
    std::string text;
    for (const std::size_t place : found.table.chain_for(call)) {
      const provider_config& each = found.providers.at(place);
      text += each.name + "/" +
              (call.is_judge() && !each.judge.empty() ? each.judge : each.tier(call.tier).model) + " ";
    }
    return text;
  }

  const model_call fast{.tier = model_tier::fast};
  const model_call reasoning{.tier = model_tier::reasoning};
  const model_call judge{.tier = model_tier::reasoning, .conditions = 1};
};

TEST_F(Routing, APlainProviderIsOneRoute) {
  EXPECT_EQ(routes(block("a", "judge: j") + block("b")).providers.size(), 1);
}

TEST_F(Routing, FallbacksFormAChainInWhichEachHasItsOwnModels) {
  const routing found =
      routes(block("a", "fallback: b") + block("b", "fallback: c, judge: j") + block("c", "", "x"));
  EXPECT_EQ(chain(found, reasoning), "a/r b/r c/x ");
  EXPECT_EQ(chain(found, judge), "a/r b/j c/x ");
}

TEST_F(Routing, ATierTakesTheFallbackOfItsProviderFirst) {
  const routing found = routes(block("a", "fallback: d", "{provider: b, model: big}") +
                               block("b", "fallback: c, judge: unused") + block("c") + block("d"));
  EXPECT_EQ(chain(found, fast), "a/f d/f ");
  EXPECT_EQ(chain(found, judge), "b/big c/r d/r ");
  EXPECT_EQ(found.provider_for(reasoning).base_url, "http://b.test");
  EXPECT_THAT(found.provider_for(reasoning).models(), testing::ElementsAre("big"));
}

TEST_F(Routing, AFallbackWhoseTierLeadsBackIsNoCycle) {
  const routing found = routes(block("a", "fallback: b") + block("b", "", "{provider: a, model: r}"));
  EXPECT_EQ(chain(found, fast), "a/f b/f ");
  EXPECT_EQ(chain(found, reasoning), "a/r ");
}

TEST_F(Routing, ATierHasItsOwnParamsOrElseThoseOfTheSameModel) {
  const auto cap = [&](const std::string& fields, const std::string& model) {
    return routes(block("a", fields, "{provider: b, model: " + model + "}") +
                  block("b", "params: {reasoning: {max_tokens: 2}}"))
        .provider_for(reasoning)
        .tier(model_tier::reasoning)
        .params["max_tokens"]
        .integer_or(0);
  };
  EXPECT_EQ(cap("params: {reasoning: {max_tokens: 1}}", "r"), 1);
  EXPECT_EQ(cap("", "r"), 2);
  EXPECT_EQ(cap("", "other"), 0);
}

TEST_F(Routing, MistakesAreRefusedByName) {
  const std::pair<std::string, const char*> cases[] = {
      {block("a", "fallback: a"), "a -> a"},
      {block("a", "fallback: b") + block("b", "fallback: c") + block("c", "fallback: b"), "b -> c -> b"},
      {block("a", "fallback: spar") + block("spare"), "no provider 'spar'"},
      {block("a", "fallback: sim"), "mean nothing"},
      {block("a", "fallback: [b]") + block("b"), "'fallback'"},
      {block("a", "", "{provider: b}") + block("b"), "'model'"},
      {block("a", "", "{provider: b, model: ''}") + block("b"), "names no model"},
      {block("a", "judge: {provider: b, model: m}"), "no provider 'b'"},
      {block("a", "judge: [m]"), "'judge'"},
      {"  a: {protocol: ollama, base_url: [], tiers: {fast: f, balanced: b, reasoning: r}}", "not an http"},
      {"  a: {protocol: ollama, base_url: ['http://a.test', b], tiers: {fast: f, balanced: b, reasoning: r}}",
       "not an http"}};
  for (const auto& [blocks, phrase] : cases) {
    EXPECT_THAT(refusal(blocks), testing::HasSubstr(phrase)) << blocks;
  }
}

TEST_F(Routing, ADefaultKeyGoesToNoPool) {
  EXPECT_EQ(find_provider(
                load(with_provider("openai", "base_url: ['https://api.openai.com/v1', 'https://b.test']")))
                .api_key_env,
            "");
}

TEST_F(Routing, ABadHeaderIsRefusedWithoutItsValue) {
  for (const char* headers :
       {"hush", "[hush]", "{X: [hush]}", "{X: \"hush\\nY: 1\"}", "{'X: hush': a}", "{X: 'hush${'}",
        "{X: '${hush hush}'}", "{Content-Length: hush}", "{X: hush, x: hush}", "{X: }"}) {
    EXPECT_THAT(refusal(block("a", std::string{"headers: "} + headers)),
                testing::AllOf(testing::HasSubstr("header"), testing::Not(testing::HasSubstr("hush"))))
        << headers;
  }
}

TEST_F(Routing, OnlyABackendsConfigHasTheValuesOfHeaders) {
  set("TOKEN", "t0ken");
  const runtime_config config =
      load("active: a\nproviders:\n" + block("a", "headers: {X: 'Bearer ${TOKEN}', Y: '${NONE:-}'}"));
  EXPECT_THAT(find_provider(config).headers, testing::IsEmpty());
  EXPECT_THAT(with_headers(config, find_provider(config)).headers, testing::ElementsAre("X: Bearer t0ken"));
  EXPECT_THAT(header_variables(config), testing::ElementsAre("NONE", "TOKEN"));
}

}  // namespace
}  // namespace mkfan
