#include "runtime/schema/pattern.hpp"

#include "tests/runtime/schema/verdict.hpp"

namespace mkfan {
namespace {

std::optional<bool> search(std::string_view source, std::string_view text) {
  return schema::pattern::compile(source).value().search(text);
}

TEST(Pattern, MeansWhatItDoesInJavaScript) {
  const std::vector<std::array<const char*, 3>> examples{
      {"^a$", "a", "a\n"},
      {"^a|b$", "x\nb", "ba"},
      {R"(^\d\w$)", "1a", "١é"},
      {"^.$", "😀", "\u2028"},
      {R"(^\s[^\S]$)", "\uFEFF\u3000", "\u0085 "},
      {R"(^\v$)", "\v", "\n"},
      {R"(^\u00e9\u{1F600}\ud83d\ude00\x41\cJ$)", "é😀😀A\n", "e"},
      {R"(^\p{Letter}\P{Lu}\p{Script=Greek}$)", "éaλ", "éAλ"},
      {R"(^[\w.-]+@[+-]$)", "a-b.c@-", "a,b@+"},
      {"^[[:a]]$", ":]", "a"},
      {"^[^][z-a1]$", "\n1", "\nb"},
      {"^a{2,}b{c}$", "aaab{c}", "ab{c}"},
      {R"(^(?!0)(?<d>\d)\k<d>\1$)", "111", "000"},
      {R"((?is)\Aa.\Z)", "A\n", "A\n\n"},
  };
  for (const auto& [source, fits, misses] : examples) {
    EXPECT_EQ(search(source, fits), true) << source;
    EXPECT_EQ(search(source, misses), false) << source;
  }
  EXPECT_EQ(search("^a$", std::string{"a\0b", 3}), false);
}

TEST(Pattern, WhatJavaScriptLacksIsRefused) {
  for (const char* source : {"(", "a)(b", "[a", "*", "\\", R"(\h)", R"(\Qa)", "(*ACCEPT)", "(?R)", "(?x) a",
                             "a{,2}", R"(\p{Nothing})", R"(\u12)", R"(\2)"}) {
    EXPECT_THAT(verdict(to_json(value_map{{"pattern", source}})),
                HasSubstr("at #/pattern: the pattern cannot"))
        << source;
  }
}

TEST(Pattern, ARegularOneIsDecidedWhereBacktrackingWouldNeverEnd) {
  const std::string words = repeated("word ", 20'000);
  EXPECT_EQ(search(R"(^(\w+ ?)+$)", words + "."), false);
  EXPECT_EQ(search(R"(^(\w+ ?)+$|\.$)", words + "."), true);
  EXPECT_EQ(search(R"(\d{2,}x)", repeated("1", 100'000)), false);
}

TEST(Pattern, ReachingTheLimitIsNeverAPass) {
  const std::string slow = R"({"pattern": "^(?=a)(a+)+$"})";
  const std::string output = "[\"" + repeated("a", 50) + "!\"]";
  for (const std::string& items : {slow, R"({"not": )" + slow + "}", R"({"if": )" + slow + "}"}) {
    EXPECT_EQ(verdict(R"({"items": )" + items + "}", output),
              "$[0] takes too long to check against the pattern ^(?=a)(a+)+$; make it shorter or plainer");
  }
}

}  // namespace
}  // namespace mkfan
