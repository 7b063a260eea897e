#include "runtime/value/json.hpp"

#include <gtest/gtest.h>

namespace mkfan {
namespace {

TEST(Json, SpellsAsPythonDoes) {
  const std::string text =
      R"({"z": 1, "a": [1.0, true, null, 1e-07, 1e+16, 100000.0, 0.0001, -0.0], "é": "\"\n\u0001", )"
      R"("big": 123456789012345678901234567890, "odd": [NaN, Infinity, -Infinity], "none": [{}, []]})";
  EXPECT_EQ(json_head(parse_json(text).value(), no_chunks(), 1000), text);
  EXPECT_EQ(json_tail(parse_json(text).value(), no_chunks(), 1000), text);
}

TEST(Json, WritesNullForWhatJsonLacks) {
  const value odd = parse_json(R"({"a": [NaN, Infinity, -Infinity, 1.5]})").value();
  const std::string strict = R"({"a": [null, null, null, 1.5]})";
  std::string streamed;
  stream_json(odd, no_chunks(), 0, [&](std::string_view piece) { streamed += piece; });
  EXPECT_EQ(streamed, strict);
  EXPECT_EQ(to_json(odd), strict);
  EXPECT_EQ(to_json_within(odd, no_chunks(), strict.size()), strict);
  EXPECT_EQ(to_json_within(odd, no_chunks(), strict.size() - 1), std::nullopt);
  EXPECT_EQ(to_json_within(odd, no_chunks(), 8), std::nullopt);
}

TEST(Json, TakesInputAsOtherProgramsWriteIt) {
  EXPECT_EQ(parse_input_json(R"([NaN, -Infinity, "NaN", {"\udc00": "\ud83d \ud83d\ude42 \\ud83d"}])").value(),
            (value{value_list{{}, {}, "NaN", value_map{{"\uFFFD", "\uFFFD 🙂 \\ud83d"}}}}));
  EXPECT_EQ(parse_input_json(R"(["\ud83d" 1])").error().offset, 10U);
  EXPECT_FALSE(parse_input_json("\"a quote that is\nnever closed\""));
}

TEST(Json, RepairsOnlyStrings) {
  EXPECT_EQ(repair_json_strings("[\n\"a\\\"\n\\\\\",\t\"\\ud83d\\ud83d\\ude42\"]"),
            "[\n\"a\\\"\\u000a\\\\\",\t\"\\ufffd\\ud83d\\ude42\"]");
}

TEST(Json, FindsASpecialByteAtEveryOffset) {
  for (std::size_t offset = 0; offset < 50; ++offset) {
    const auto with = [&](const char* special) { return std::string(49, 'x').insert(offset, special); };
    for (const auto& [raw, written] :
         {std::pair{"\"", "\\\""}, {"\\", "\\\\"}, {"\x1f", "\\u001f"}, {"é", "é"}}) {
      EXPECT_EQ(to_json(with(raw)), '"' + with(written) + '"');
      EXPECT_EQ(parse_json('"' + with(written) + '"').value(), value{with(raw)});
    }
    EXPECT_EQ(parse_json('"' + with("\x80") + '"').error().offset, offset + 1);
  }
}

TEST(Json, RefusesWhatItCannotCarry) {
  EXPECT_EQ(parse_json(std::string(200'000, '[')).error().message, "nested more than 100 levels deep");
  EXPECT_FALSE(parse_json("\"\xff\""));
  EXPECT_FALSE(parse_json(R"("\udc00")"));
  EXPECT_FALSE(parse_json(std::string{"1\0 2", 4}));
  EXPECT_FALSE(parse_json("[1] junk"));
}

}  // namespace
}  // namespace mkfan
