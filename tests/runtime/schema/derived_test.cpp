#include <fmt/format.h>

#include "runtime/schema/keyed.hpp"
#include "runtime/schema/portable.hpp"
#include "tests/runtime/schema/verdict.hpp"

namespace mkfan {
namespace {

value parsed(std::string_view json) {
  return parse_json(json).value();
}

/// A schema, values that fit it, and one that fits neither it nor its portable copy.
struct example {
  std::string schema;
  std::vector<std::string> good;
  std::string bad;
};

const std::vector<example> examples{
    {R"({"type": "object", "required": ["a", "z"], "properties": {"a": {"enum": ["x", 1, null]}, "b": {}}})",
     {R"({"a": "x", "z": 1})", R"({"a": null, "z": [[]], "b": "text", "why": "unlisted"})"},
     R"({"a": "y", "z": 1})"},
    {R"({"type": "object", "additionalProperties": false, "patternProperties": {"^n": {"type": "integer"}},
         "properties": {"a": {"type": "string", "nullable": true}}})",
     {R"({"n1": 1, "a": null})"},
     R"({"a": 1})"},
    {R"({"type": "object", "properties": {
         "new": {"type": "array", "prefixItems": [{"type": "string"}], "items": {"type": "integer"}},
         "old": {"type": ["array", "null"], "items": [{"type": "string"}]}, "c": {"const": {"$ref": "#"}}}})",
     {R"({"new": ["a", 1], "old": ["a", 1], "c": {"$ref": "#"}})", R"({"old": null})"},
     R"({"old": 1})"},
    {R"({"$ref": "#/$defs/row", "$defs": {"row": {"type": "object", "additionalProperties": false,
         "properties": {"$id": {"type": "integer"}, "next": {"oneOf": [{"$ref": "#"}, {"type": "null"}]}}}}})",
     {R"({"$id": 1, "next": {"next": null}})"},
     R"({"next": {"$id": "one"}})"},
    {R"({"$id": "https://schemas.test/a", "type": "object", "additionalProperties": {"$ref": "#n"},
         "properties": {"p": {"$ref": "b"}, "q": {"allOf": [{"$ref": "#/properties/p"}]}},
         "definitions": {"n": {"$anchor": "n", "type": "number"}, "b": {"$id": "b", "type": "boolean"}}})",
     {R"({"p": true, "q": false, "other": 1.5})"},
     R"({"q": 1})"}};

TEST(PortableSchema, AdmitsAllThatTheOriginalDoes) {
  for (const auto& [schema, good, bad] : examples) {
    const std::string portable = to_json(make_portable(parsed(schema)).value().document);
    SCOPED_TRACE(portable);
    for (const std::string& each : good) {
      EXPECT_EQ(verdict(schema, each), "");
      EXPECT_EQ(verdict(portable, each), "");
    }
    EXPECT_NE(verdict(portable, bad), "");
  }
}

TEST(PortableSchema, HasNoBoundsAndATypeBesideEachEnum) {
  const portable_schema made = make_portable(parsed(R"({"type": "object", "title": "T", "required": ["a"],
      "additionalProperties": false, "properties": {"a": {"const": "x"},
      "b": {"type": "string", "maxLength": 3, "format": "date", "pattern": "a"}}})"))
                                   .value();
  EXPECT_EQ(made.document, parsed(R"({"type": "object", "required": ["a"], "additionalProperties": false,
      "properties": {"a": {"type": "string", "enum": ["x"]}, "b": {"type": "string"}}})"));
  EXPECT_TRUE(made.is_closed);
  EXPECT_FALSE(made.is_recursive);
  EXPECT_EQ(made.optional_properties, 1);
  EXPECT_TRUE(make_portable(parsed(examples[3].schema)).value().is_recursive);
}

TEST(PortableSchema, IsWholeOnlyIfItLeavesOutNothingThatAModelCouldUse) {
  const auto is_whole = [](const std::string& property, const std::string& more = "") {
    return make_portable(parsed(R"({"type": "object", "title": "Row", "$defs": {"n": {"type": "number"},
        "small": {"type": "number", "maximum": 3}}, "properties": {"a": )" +
                                property + "}" + more + "}"))
        .value()
        .is_whole;
  };
  for (const char* property :
       {R"({"enum": ["x", 1], "title": "A"})", R"({"$ref": "#/$defs/n"})",
        R"({"type": "array", "items": {"anyOf": [{"type": "null"}, {"const": 1}]}})"}) {
    EXPECT_TRUE(is_whole(property)) << property;
    EXPECT_FALSE(is_whole(property, R"(, "description": "Be brief.")")) << property;
  }
  for (const char* property :
       {R"({"enum": ["x"], "description": "The team."})", R"({"$ref": "#/$defs/small"})",
        R"({"$ref": "#/$defs/n", "minimum": 0})", R"({"type": "string", "format": "date"})",
        R"({"oneOf": [{"type": "number"}, {"type": "integer"}]})", R"({"enum": [[1]]})",
        R"({"type": "array", "items": [{"type": "string"}]})", "false"}) {
    EXPECT_FALSE(is_whole(property)) << property;
  }
}

TEST(PortableSchema, IsOnlyForObjects) {
  for (const char* schema : {"true", R"({"enum": ["a"]})", R"({"type": "array"})", R"({"required": ["a"]})",
                             R"({"type": ["object", "null"]})", R"({"type": "object", "nullable": true})"}) {
    EXPECT_FALSE(make_portable(parsed(schema))) << schema;
  }
}

TEST(PortableSchema, EndsALongChainOfReferences) {
  value_map parts;
  for (int index = 0; index < 10'000; ++index) {
    parts.set(std::to_string(index), value_map{{"$ref", "#/$defs/" + std::to_string(index + 1)}});
  }
  const value chain =
      value_map{{"type", "object"}, {"additionalProperties", parts["0"]}, {"$defs", std::move(parts)}};
  EXPECT_LT(make_portable(chain).value().document["$defs"].entries().size(), 100);
}

TEST(KeyedSchema, HoldsEachRowToItsOwnSchema) {
  for (const auto& [schema, good, bad] : examples) {
    const std::string keyed = to_json(keyed_schema(parsed(schema), {"1", "2"}));
    SCOPED_TRACE(keyed);
    const std::string first = R"({"1": )" + good.front();
    EXPECT_EQ(verdict(keyed, first + R"(, "2": )" + good.back() + "}"), "");
    EXPECT_NE(verdict(keyed, fmt::format(R"({}, "2": {}}})", first, bad)), "");
    EXPECT_NE(verdict(keyed, first + "}"), "");
    EXPECT_NE(verdict(keyed, first + R"(, "2": )" + good.back() + R"(, "3": {}})"), "");
  }
}

TEST(KeyedSchema, WithNoSchemaTakesAnyValue) {
  EXPECT_EQ(verdict(to_json(keyed_schema({}, {"1", "2"})), R"({"1": "text", "2": [1]})"), "");
}

}  // namespace
}  // namespace mkfan
