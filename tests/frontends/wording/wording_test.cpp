#include "frontends/wording/wording.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <regex>
#include <set>

#include "frontends/wording/phrases.hpp"

namespace mkfan {
namespace {

using testing::ContainsRegex;
using testing::Not;

/// Each call of `advise` in `source`, with the facts that it names.
void find_advice(const std::string& source, std::vector<advice>& found) {
  static const std::regex code{R"re(^advise\(\s*"([a-z-]+)"\s*[,)])re"};
  static const std::regex fact{R"re(\{"([a-z_]+)",)re"};
  for (std::size_t at = 0; (at = source.find("advise(", at)) != std::string::npos; ++at) {
    const std::string call = source.substr(at, source.find(';', at) - at);
    std::smatch named;
    ASSERT_TRUE(std::regex_search(call, named, code)) << "the code is no literal: " << call;
    found.push_back(advise(named.str(1).c_str(), {{"run", "x"}}));
    for (std::sregex_iterator each{call.begin(), call.end(), fact}; each != std::sregex_iterator{}; ++each) {
      found.back().facts.emplace_back(each->str(1), "x");
    }
  }
}

std::string text_of(const std::filesystem::path& path) {
  std::ifstream file{path};
  return {std::istreambuf_iterator<char>{file}, {}};
}

std::vector<advice> advice_in(std::initializer_list<const char*> folders) {
  std::vector<advice> found;
  for (const char* folder : folders) {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator{std::filesystem::path{MKFAN_SOURCE_DIR} / folder}) {
      if (const std::filesystem::path& path = entry.path();
          path.extension().string().ends_with("pp") && path.stem() != "advice") {
        find_advice(text_of(path), found);
      }
    }
  }
  return found;
}

std::vector<advice> advice_in_the_product() {
  return advice_in({"actors", "base", "client", "conformance", "frontends", "runtime", "wire", "workers"});
}

TEST(Wording, EveryAdviceInTheProductHasWordsAndTheFactsThatTheyNeed) {
  const std::vector<advice> all = advice_in_the_product();
  ASSERT_FALSE(all.empty());
  for (const advice& each : all) {
    for (const advice_wording& word : {command_line_wording, python_wording, http_wording, mcp_wording}) {
      EXPECT_NE(word(each), unworded(each)) << "phrases.cpp lacks this code";
      EXPECT_THAT(word(each), Not(ContainsRegex(R"(\{[a-z_]{2,}\})"))) << each.code;
    }
  }
}

TEST(Wording, EachCodeIsWordedOnceAndInKnownTerms) {
  std::set<std::string_view> codes;
  for (const phrase& each : phrases()) {
    EXPECT_TRUE(codes.insert(each.code).second) << each.code;
    EXPECT_THAT(command_line_wording(advise(std::string{each.code}.c_str())),
                Not(ContainsRegex("<[a-z-]+>")));
  }
}

TEST(Wording, AFrontEndNamesItsOwnActionsOrElseTheCommandLines) {
  const advice cap = advise("token-cap", {{"run", "r1"}});
  EXPECT_EQ(command_line_wording(cap), "go on with `mkfan resume r1 --max-tokens N`, giving a higher cap");
  EXPECT_EQ(python_wording(cap), "go on with `run.resume(max_tokens=N)`, giving a higher cap");
  EXPECT_EQ(http_wording(cap),
            R"(go on with `POST /api/runs/r1/resume` and "max_tokens", giving a higher cap)");
  EXPECT_EQ(mcp_wording(cap), "go on with the tool `resume` and `cost_budget`, giving a higher cap");
  EXPECT_EQ(mcp_wording(advise("empty-reply")), command_line_wording(advise("empty-reply")));
}

TEST(Wording, PythonNamesAFlagOnlyForACommandThatItLacks) {
  const std::regex lacked{"`mkfan (test|worker)|--key"};
  for (const advice& each : advice_in_the_product()) {
    if (const std::string text = python_wording(each); !std::regex_search(text, lacked)) {
      EXPECT_THAT(text, Not(ContainsRegex("--[a-z]"))) << each.code;
    }
  }
}

TEST(Wording, TheDashboardNamesItsControlsAndNoFlagOrRoute) {
  for (const advice& each : advice_in_the_product()) {
    EXPECT_THAT(page_wording(each), Not(ContainsRegex(R"(--[a-z]|`mkfan |/api/|<[a-z-]+>|\{[a-z_]{2,}\})")))
        << each.code;
  }
  const advice cap = advise("token-cap", {{"run", "r1"}});
  EXPECT_EQ(page_wording(cap), "go on with “Resume” and its “Cap in tokens”, giving a higher cap");
  EXPECT_THAT(terms_of(cap), testing::ElementsAre("resume-with-tokens"));
  EXPECT_EQ(page_wording(advise("name-encoding")), "");
}

TEST(Wording, TheDashboardHasWordsForAllThatStopsARunOrRefusesToRewindIt) {
  const std::vector<advice> found = advice_in({"actors", "client/rewind", "runtime/interpreter"});
  ASSERT_FALSE(found.empty());
  for (const advice& each : found) {
    EXPECT_NE(page_wording(each), "") << "page_phrases.cpp lacks " << each.code;
  }
}

TEST(Wording, EachControlIsALabelOfThePage) {
  std::string pages;
  for (const auto& entry : std::filesystem::directory_iterator{MKFAN_SOURCE_DIR "/frontends/http/web"}) {
    pages += text_of(entry.path());
  }
  const std::regex label{"“([A-Za-z -]+)"};
  for (const phrase& each : page_controls()) {
    EXPECT_NE(std::ranges::find(terms(), each.code, &term::name), terms().end()) << each.code;
    const std::string text{each.text};
    for (std::sregex_iterator found{text.begin(), text.end(), label}; found != std::sregex_iterator{};
         ++found) {
      const std::string name = found->str(1);
      EXPECT_TRUE(pages.find('"' + name + '"') != std::string::npos ||
                  pages.find(name + ": ") != std::string::npos)
          << name;
    }
  }
}

TEST(Wording, FactsAndPlainTextAreShownAsTheyAre) {
  EXPECT_EQ(command_line_wording(advise("give-rows", {{"key", "<force>{key}"}})),
            "give its rows with --input <force>{key}=FILE");
  EXPECT_EQ(http_wording("use --budget <auto>"), "use --budget <auto>");
}

TEST(Wording, ACodeOfALaterVersionIsShownWithItsFacts) {
  EXPECT_EQ(command_line_wording(advise("later", {{"count", 3}})), "later count=3");
}

}  // namespace
}  // namespace mkfan
