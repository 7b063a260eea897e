#include <gmock/gmock.h>

#include "conformance/format/cases.hpp"
#include "conformance/format/match.hpp"
#include "runtime/yaml/yaml.hpp"

namespace mkfan {
namespace {

/// `line code` for each mistake in a test script.
std::vector<std::string> mistakes_in(std::string_view script) {
  std::vector<std::string> mistakes;
  try {
    EXPECT_FALSE(parse_scenarios(script, "test.yaml", "m", {}).empty());
  } catch (const input_error& failure) {
    for (const diagnostic& each : failure.findings()) {
      mistakes.push_back(std::to_string(each.where.line) + " " + each.code);
    }
  }
  return mistakes;
}

std::vector<std::string> differences(std::string_view expect, std::string_view outcome) {
  std::vector<std::string> lines;
  for (const mismatch& each : match(parse_yaml(expect, "").root, parse_yaml(outcome, "").root)) {
    lines.push_back(to_string(each));
  }
  return lines;
}

TEST(Script, OneThatCouldOnlyPassIsRefused) {
  EXPECT_THAT(mistakes_in("scenarios: []"), testing::ElementsAre("1 invalid-value"));
  EXPECT_THAT(mistakes_in("scenarios: [{name: a}]"), testing::ElementsAre("1 missing-field"));
  EXPECT_THAT(mistakes_in("scenarios: [{expect: {}}]"), testing::ElementsAre("1 invalid-value"));
  EXPECT_THAT(mistakes_in("scenarios: [{expect: {stauts: done}}]"), testing::ElementsAre("1 unknown-field"));
}

TEST(Script, GivesEveryMistakeAtOnce) {
  EXPECT_THAT(
      mistakes_in("scenarios:\n"
                  "  - llm: {judge: [first]}\n"
                  "    hooks: {allowed: true}\n"
                  "    inptu: {}\n"
                  "    expect: {status: finished}\n"),
      testing::ElementsAre("2 invalid-value", "3 invalid-value", "4 unknown-field", "5 invalid-value"));
}

TEST(Script, MayKeepAnchorsUnderKeysOfItsOwn) {
  const auto scenarios = parse_scenarios(
      "common: &common {context: {a: 1, b: 1}, input: {b: 2}}\n"
      "scenarios: [{<<: *common, expect: {status: done}}]",
      "test.yaml", "m", {});
  ASSERT_EQ(scenarios.size(), 1);
  EXPECT_EQ(scenarios[0].name, "scenario 1");
  EXPECT_TRUE(value{scenarios[0].inputs} == parse_yaml("{a: 1, b: 2}", "").root);
}

TEST(Match, ComparesOnlyWhatIsListed) {
  EXPECT_THAT(differences("{error_prefix: state-, at: null, context: {n: 1}, trace: [{to: END, hook: null}]}",
                          "{error: state-error, context: {n: 1.0, m: 2}, trace: [{to: END, step: 1}]}"),
              testing::IsEmpty());
}

TEST(Match, NamesTheDeepestPlaceThatDiffers) {
  EXPECT_THAT(
      differences("{result: {a: [1, 2]}, trace: [{to: b}, {to: END}]}",
                  "{result: {a: [1, 3]}, trace: [{to: b}, {to: review}]}"),
      testing::ElementsAre("result.a[1]: expected 2, got 3", R"(trace[1].to: expected "END", got "review")"));
}

TEST(Match, ATraceMustHaveTheSameLength) {
  EXPECT_THAT(differences("{trace: [{to: b}]}", "{trace: [{to: b}, {to: END}]}"), testing::SizeIs(1));
}

}  // namespace
}  // namespace mkfan
