#include <fmt/format.h>

#include <thread>

#include "base/files/files.hpp"
#include "base/limits.hpp"
#include "client/tables/schema_file.hpp"
#include "runtime/yaml/yaml.hpp"
#include "tests/runtime/schema/verdict.hpp"
#include "tests/support/scratch_folder.hpp"

namespace mkfan {
namespace {

TEST(Schema, EachKeywordIsEnforcedAndExplainedInTheSameWords) {
  const std::string path = MKFAN_SOURCE_DIR "/tests/runtime/schema/violations.yaml";
  const value examples = parse_yaml(read_document(path), path).root;
  ASSERT_FALSE(examples.items().empty());
  for (const value& each : examples.items()) {
    const std::string& schema = each["schema"].text();
    EXPECT_EQ(verdict(schema, each["fits"].text()), "") << schema;
    EXPECT_EQ(verdict(schema, each["misses"].text()), each["says"].text()) << schema;
  }
}

TEST(Schema, ALongValueIsCutInTheViolation) {
  EXPECT_EQ(verdict(R"({"const": 1})", '"' + repeated("é", 99) + '"'),
            "$ must be one of [1], but is \"" + repeated("é", 79) + "…");
}

TEST(Schema, AChunkedListIsAList) {
  const value rows = chunked_list{{chunk{.count = 2, .resident = value_list{1, 1}}}};
  const json_schema schema{value_map{{"uniqueItems", true}}};
  EXPECT_EQ(schema.violation(rows), "$[1] repeats an earlier item, but all must differ");
}

TEST(Schema, WhatWouldNotBeEnforcedIsRefused) {
  EXPECT_THAT(verdict(R"({"items": {"format": "datetime"}})"),
              HasSubstr("at #/items/format: the format 'datetime' would not be enforced (remove it, or did "
                        "you mean 'date-time'?)"));
  EXPECT_THAT(verdict(R"({"requierd": []})"), HasSubstr("did you mean 'required'?"));
  EXPECT_THAT(verdict(R"({"$ref": "#/$defs/a", "$defs": {"a": {"type": "str"}}})"),
              HasSubstr("at #/$defs/a/type: this must be one of array, boolean"));
  EXPECT_THAT(verdict(R"({"required": true})"), HasSubstr("a list of keys"));
  EXPECT_THAT(verdict(R"({"enum": []})"), HasSubstr("a list of the allowed values"));
  EXPECT_THAT(verdict(R"({"multipleOf": 0})"), HasSubstr("a number above 0"));
  EXPECT_THAT(verdict(R"({"minLength": 1.5})"), HasSubstr("a whole number"));
  EXPECT_THAT(verdict(R"({"$ref": "other.json"})"), HasSubstr("copy that schema into $defs"));
  EXPECT_THAT(verdict(R"({"$ref": "#/$defs/a"})"), HasSubstr("not a place in this file"));
  EXPECT_THAT(verdict(R"({"$dynamicRef": "#a"})"), HasSubstr("use $ref"));
  EXPECT_THAT(verdict(R"({"contentSchema": {}})"), HasSubstr("would not be enforced"));
  EXPECT_THAT(verdict(R"({"prefixItems": [true], "items": [true]})"), HasSubstr("must be a schema"));
  EXPECT_THAT(verdict(R"({"anyOf": [true, {"not": {"$ref": "#"}}]})"), HasSubstr("refers to itself"));
  EXPECT_THAT(verdict("[]"), HasSubstr("must be a schema"));
  EXPECT_THAT(verdict(R"({"anyOf": [)" + repeated("true, ", limits::schema_parts) + "true]}"),
              HasSubstr("more than 20000 parts"));
}

/// Each definition is `keyword` of the next, twice over.
std::string doubling(const char* keyword, std::size_t levels) {
  std::string definitions;
  for (std::size_t level = 0; level < levels; ++level) {
    definitions +=
        fmt::format(R"("{0}": {{"{1}": [{{"$ref": "#/$defs/{2}"}}, {{"$ref": "#/$defs/{2}"}}]}}, )", level,
                    keyword, level + 1);
  }
  return fmt::format(R"({{"$ref": "#/$defs/0", "$defs": {{{}"{}": {{"const": 1}}}}}})", definitions, levels);
}

TEST(Schema, SharedRulesDoNotMultiplyTheWork) {
  EXPECT_EQ(verdict(doubling("allOf", 200), "1"), "");
  EXPECT_THAT(verdict(doubling("anyOf", 200), "2"),
              testing::StartsWith("$ must be one of [1], but is 2; or"));
  EXPECT_THAT(verdict(doubling("oneOf", 200), "1"), HasSubstr("but fits several"));
  const char* tree = R"({"oneOf": [{"items": {"$ref": "#"}, "type": "array", "minItems": 2},
                                   {"items": {"$ref": "#"}, "type": "array", "maxItems": 1}]})";
  EXPECT_EQ(verdict(tree, repeated("[", 99) + repeated("]", 99)), "");
  EXPECT_LT(verdict(tree, repeated("[", 99) + "1" + repeated("]", 99)).size(), 1000);
}

TEST(Schema, AChainTooDeepToFollowIsNoPass) {
  EXPECT_EQ(verdict(doubling("allOf", 2000), "1"), "$ is nested too deeply to check against this schema");
}

TEST(Schema, ThreadsShareOne) {
  const json_schema schema{parse_json(R"({"items": {"format": "email", "pattern": "^a"}})").value()};
  std::vector<std::jthread> threads(4);
  for (std::jthread& each : threads) {
    each = std::jthread{[&] {
      for (int round = 0; round < 100; ++round) {
        EXPECT_THAT(schema.violation(value_list{"a@b.example", "b@b.example"}).value_or(""),
                    HasSubstr("$[1]"));
      }
    }};
  }
}

TEST(Schema, AFileMayComeFromWindowsAndAMistakeHasItsLine) {
  const scratch_folder folder;
  EXPECT_EQ(to_json(read_schema(folder.write("s.json", "\uFEFF{\r\n\"const\": 1}\r\n")).document()),
            R"({"const": 1})");
  const std::string broken = folder.write("s.json", "{\r\n\"const\": 1,\r\n}");
  EXPECT_THAT([&] { return read_schema(broken); },
              testing::ThrowsMessage<input_error>(HasSubstr("s.json:3:1: the schema is not JSON")));
}

}  // namespace
}  // namespace mkfan
