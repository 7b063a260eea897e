#include <fmt/format.h>

#include "frontends/wording/wording.hpp"
#include "tests/workers/config/project.hpp"

namespace mkfan {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

class EnvFile : public project_test {};

TEST_F(EnvFile, ReadsAValueHoweverItIsWritten) {
  set("OUTER", "out");
  for (const auto& [text, expected] : std::initializer_list<std::pair<const char*, const char*>>{
           {"A=b", "b"},
           {"  export A = b c  \n", "b c"},
           {"# A=no\nA=b#c # comment", "b#c"},
           {"A= # comment", ""},
           {"A=b==", "b=="},
           {"A=1\nA=2", "2"},
           {R"(A='b\n # c' # comment)", R"(b\n # c)"},
           {R"(A="b\n\"c\"")", "b\n\"c\""},
           {"A=\"two\nlines\"", "two\nlines"},
           {R"(A=C:\new\tools)", R"(C:\new\tools)"},
           {"B=b\nA=${B}-${OUTER}-${NONE:-else}-$B-${", "b-out-else-$B-${"}}) {
    const env_file file = parse_env_file(text, ".env");
    EXPECT_EQ(file.variables.at("A"), expected) << text;
    EXPECT_TRUE(file.warnings.empty()) << text;
  }
}

TEST_F(EnvFile, ReadsWhatWindowsSaves) {
  for (const std::string& bytes : {"\xEF\xBB\xBFK=v\r\n"s, "\xFF\xFEK\0=\0v\0\r\0\n\0"s, "\rK=v\r"s}) {
    EXPECT_THAT(parse_env_file(bytes, ".env").variables, ElementsAre(Pair("K", "v")));
  }
}

TEST_F(EnvFile, SkipsABadLineWithAWarningThatQuotesNothing) {
  for (const char* line : {"secret", "B: secret", "B=\"secret", "set B=secret", "B='a' secret"}) {
    const env_file file = parse_env_file("A=1\n"s + line + "\nC=3", ".env");
    EXPECT_THAT(file.variables, ElementsAre(Pair("A", "1"), Pair("C", "3"))) << line;
    ASSERT_EQ(file.warnings.size(), 1) << line;
    EXPECT_EQ(file.warnings[0].where.line, 2);
    EXPECT_THAT(to_string(file.warnings[0], command_line_wording) + file.warnings[0].excerpt,
                Not(HasSubstr("secret")));
  }
}

TEST_F(EnvFile, RefusesBytesThatAreNotTextWithoutQuotingThem) {
  EXPECT_THAT(refusal_of([] { static_cast<void>(parse_env_file("A=secret\xE9", ".env")); }),
              testing::AllOf(HasSubstr("not UTF-8"), Not(HasSubstr("secret"))));
}

TEST_F(EnvFile, RefusesReferencesThatKeepDoubling) {
  std::string text = "V0=0123456789\n";
  for (int i = 1; i < 64; ++i) {
    text += fmt::format("V{0}=${{V{1}}}${{V{1}}}\n", i, i - 1);
  }
  EXPECT_THAT(refusal_of([&] { static_cast<void>(parse_env_file(text, ".env")); }),
              HasSubstr("expand too far"));
}

}  // namespace
}  // namespace mkfan
