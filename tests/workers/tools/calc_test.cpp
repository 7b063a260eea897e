#include "workers/tools/builtin/calc.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "tests/workers/tools/fixture.hpp"

namespace mkfan {
namespace {

using testing::StartsWith;
using Calc = tools_fixture;

TEST_F(Calc, PrintsNumbersAsPythonDoes) {
  for (const auto& [expression, printed] : std::map<std::string, std::string>{
           {"1 + 2 * 3", "7"},
           {"6 / 3", "2.0"},
           {"-7 // 2", "-4"},
           {"-7 % 3", "2"},
           {"-2 ** 2", "-4"},
           {"2 ** 3 ** 2", "512"},
           {"2 ** -1", "0.5"},
           {"2 ** 100", "1267650600228229401496703205376"},
           {"0.1 + 0.2", "0.30000000000000004"},
           {"1e16", "1e+16"},
           {" 1_000 + 0xff\n", "1255"},
           {"10 ** 400 / 10 ** 399", "10.0"},
           {"(-1) ** 10 ** 30", "1"},
       }) {
    EXPECT_EQ(calculate(expression), printed) << expression;
  }
}

TEST_F(Calc, AnythingElseIsAnErrorThatTheModelCanRead) {
  for (const auto& [expression, cause] : std::map<std::string, std::string>{
           {"", "expected a number at the end"},
           {"1 / 0", "division by zero"},
           {"(1 + 2", "expected ')'"},
           {"sqrt(4)", "at 'sqrt(4)'"},
           {"1,000", "at ',000'"},
           {"007", "'007' is not a number"},
           {"9 ** 9 ** 9", "too large"},
           {"(-8) ** 0.5", "not a real number"},
           {std::string(5'000, '(') + "1", "nested more than"},
           {std::string(200'000, '1'), "longer than"},
       }) {
    EXPECT_THAT(calculate(expression), testing::AllOf(StartsWith("error: "), HasSubstr(cause)));
  }
}

TEST_F(Calc, TakesItsExpressionAsTextOrAsANumber) {
  configure("");
  EXPECT_THAT(call("calc", {{"expr", "6 * 7"}}), answers("42"));
  EXPECT_THAT(call("calc", {{"expr", 2.5}}), answers("2.5"));
  EXPECT_THAT(call("calc"), answers(StartsWith("error: ")));
}

std::string any_expression(std::mt19937& random, int depth) {
  const auto one_of = [&](const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  };
  if (depth == 0) {
    return one_of({"0", "1", "7", "-3", "0.0", "0.1", "-2.5", "1e300", "1e-9", "9007199254740993",
                   "123456789012345678901234567890"});
  }
  const std::string left = any_expression(random, depth - 1);
  const std::string op = one_of({"+", "-", "*", "/", "//", "%", "**"});
  const std::string right = op == "**" ? one_of({"0", "2", "-3", "2.0"}) : any_expression(random, depth - 1);
  return op == "**" || random() % 2 == 0 ? fmt::format("({} {} {})", left, op, right) : left + op + right;
}

TEST_F(Calc, AgreesWithPython) {
  std::mt19937 random{1};
  value_list expressions;
  for (int i = 0; i < 3'000; ++i) {
    expressions.emplace_back(any_expression(random, 1 + i % 3));
  }
  project.write("evaluate.py", R"(
import json, sys
def printed(expression):
    try:
        return str(eval(expression))
    except ArithmeticError:
        return "error"
print(json.dumps([printed(each) for each in json.load(sys.stdin)["all"]]))
)");
  bind_tool("command: [python3, evaluate.py]");
  const value expected = observe("t", {{"all", expressions}});
  ASSERT_EQ(expected.items().size(), expressions.size());
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    const std::string printed = calculate(expressions[i].text());
    EXPECT_EQ(printed.substr(0, printed.find(':')), expected.items()[i].text()) << expressions[i];
  }
}

RC_GTEST_PROP(CalcProperty, AnyTextGivesANumberOrAnError, ()) {
  const std::string symbols = "0123456789+-*/%()._exb \xC3";
  const std::string printed = calculate(*rc::gen::container<std::string>(rc::gen::elementOf(symbols)));
  RC_ASSERT(printed.starts_with("error: ") ||
            printed.find_first_not_of("0123456789+-.einfa") == std::string::npos);
}

}  // namespace
}  // namespace mkfan
