#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <cstdlib>

#include "base/text.hpp"
#include "runtime/machine/template.hpp"
#include "runtime/value/format.hpp"
#include "tests/support/values.hpp"

namespace mkfan {
namespace {

value from_json(std::string_view text) {
  return parse_json(text).value();
}

TEST(Value, KindsMustMatchAndKeyOrderNeedNot) {
  EXPECT_NE(value{1}, value{1.0});
  EXPECT_NE(value{1}, value{true});
  EXPECT_EQ(from_json(R"({"a": 1, "b": 2})"), from_json(R"({"b": 2, "a": 1})"));
}

TEST(Value, AnAddedItemChangesNoOtherValue) {
  const value plain = value_list{1};
  for (const value& before : {plain, as_results(plain)}) {
    const value left = with_item(before, 2);
    const value right = with_item(before, before);
    EXPECT_EQ(materialize(before, no_chunks()), from_json("[1]"));
    EXPECT_EQ(materialize(left, no_chunks()), from_json("[1, 2]"));
    EXPECT_EQ(materialize(right, no_chunks()), from_json("[1, [1]]"));
    EXPECT_EQ(is_results(left), is_results(before));
  }
}

TEST(Value, AListThatNothingSharesGrowsWithoutACopy) {
  value list = value_list{1};
  const value_list* content = list.if_list();
  list = with_item(std::move(list), 2);
  EXPECT_EQ(list.if_list(), content);
  EXPECT_EQ(list, from_json("[1, 2]"));
}

TEST(Value, APathMakesItsMapsAndLeavesTheRest) {
  const value_map before = from_json(R"({"a": {"x": 1}, "b": 2})").entries();
  EXPECT_EQ(to_json(with_path(with_path(before, "a.y.z", 3), "b.c", 4)),
            R"({"a": {"x": 1, "y": {"z": 3}}, "b": {"c": 4}})");
}

RC_GTEST_PROP(Value, AMapKeepsTheFirstPlaceAndTheLastValueOfEachKey, ()) {
  value_map entries;
  std::vector<std::string> order;
  std::map<std::string, int> latest;
  for (const int number : *rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 400))) {
    const std::string key = std::to_string(number % 60);
    entries.set(key, number);
    if (latest.insert_or_assign(key, number).second) {
      order.push_back(key);
    }
  }
  RC_ASSERT(entries.keys() == order);
  for (const auto& [key, number] : latest) {
    RC_ASSERT(entries[key] == value{number});
  }
}

RC_GTEST_PROP(Json, ReadsBackWhatItWrites, (const value& content)) {
  std::string indented;
  stream_json(content, no_chunks(), 2, [&](std::string_view piece) { indented += piece; });
  RC_ASSERT(from_json(to_json(content)) == content);
  RC_ASSERT(to_json(from_json(indented)) == to_json(content));
}

RC_GTEST_PROP(Json, AFloatKeepsEveryBit, (std::int32_t digits)) {
  const double number = digits * std::pow(1.7, *rc::gen::resize(100, rc::gen::inRange(-1400, 1290)));
  RC_ASSERT(std::strtod(float_repr(number).c_str(), nullptr) == number);
  RC_ASSERT(from_json(to_json(number)) == value{number});
}

RC_GTEST_PROP(Json, HeadAndTailAreThoseOfTheWhole, (const value& content)) {
  const auto count = *rc::gen::inRange<std::size_t>(0, 200);
  const std::string whole = to_json(content);
  RC_ASSERT(json_head(content, no_chunks(), count) == std::string{first_code_points(whole, count)});
  RC_ASSERT(json_tail(content, no_chunks(), count) == std::string{last_code_points(whole, count)});
}

TEST(Format, ShowsListsAsNumberedLinesAndTheRestAsJson) {
  EXPECT_EQ(format_value(from_json(R"(["a", null, 1.0, true, ["x", "y"], {"k": ["é"]}])"), no_chunks()).text,
            "1. a\n2. \n3. 1.0\n4. true\n5. 1. x\n2. y\n6. {\"k\": [\"é\"]}");
}

RC_GTEST_PROP(Format, ACutValueIsExactlyAsLongAsTheLimit, (const value& content)) {
  const std::string mark = "…[truncated]";
  const auto limit = *rc::gen::inRange<std::size_t>(count_code_points(mark), 60);
  const std::string whole = format_value(content, no_chunks(), 0).text;
  const formatted shown = format_value(content, no_chunks(), limit);
  RC_ASSERT(shown.cut == (count_code_points(whole) > limit));
  const std::string head{first_code_points(whole, limit - count_code_points(mark))};
  RC_ASSERT(shown.text == (shown.cut ? head + mark : whole));
}

RC_GTEST_PROP(ChunkedList, ReadsAsThePlainOne, ()) {
  const auto items = *rc::gen::container<value_list>(any_value(1));
  const auto limit = *rc::gen::inRange<std::size_t>(0, 200);
  memory_chunks stored;
  const value chunked = stored.store(items, *rc::gen::inRange<std::size_t>(1, 9));
  RC_ASSERT(materialize(chunked, stored) == value{items});
  RC_ASSERT(to_json(chunked, stored) == to_json(items));
  RC_ASSERT(json_tail(chunked, stored, limit) == json_tail(items, no_chunks(), limit));
  RC_ASSERT(format_value(chunked, stored, limit).text == format_value(items, no_chunks(), limit).text);
}

TEST(ChunkedList, ACutReadsFewOfItsChunks) {
  memory_chunks stored;
  const value chunked = stored.store(value_list(1000, "ten letters"), 10);
  EXPECT_TRUE(format_value(chunked, stored, 100).cut);
  EXPECT_THAT(json_tail(chunked, stored, 100), testing::EndsWith("letters\"]"));
  EXPECT_LE(stored.loads, 4);
}

TEST(Template, FindsOnlyWellFormedPlaceholders) {
  const text_template parsed = parse_template("{{ a.b }}, {{città}} {{a b}} {{}} {{{c}}} {x}");
  std::vector<std::string> paths;
  for (const placeholder& each : parsed.placeholders) {
    paths.push_back(each.path);
  }
  EXPECT_THAT(paths, testing::ElementsAre("a.b", "città", "c"));
  EXPECT_THAT(parsed.literals, testing::ElementsAre("", ", ", " {{a b}} {{}} {", "} {x}"));
}

RC_GTEST_PROP(Text, MendingGivesValidTextAndLeavesValidTextAlone, (const std::string& bytes)) {
  const std::string repaired = to_valid_utf8(bytes);
  RC_ASSERT(!find_invalid_utf8(repaired).has_value());
  RC_ASSERT((repaired == bytes) == !find_invalid_utf8(bytes).has_value());
}

}  // namespace
}  // namespace mkfan
