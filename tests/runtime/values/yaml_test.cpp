#include "runtime/yaml/yaml.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "frontends/wording/wording.hpp"
#include "tests/support/values.hpp"

namespace mkfan {
namespace {

value read_yaml(std::string_view text) {
  return parse_yaml(text, "test.yaml").root;
}

/// `line:column code` of the refusal.
std::string refusal_of(std::string_view text) {
  try {
    return "accepted as " + to_json(read_yaml(text));
  } catch (const input_error& failure) {
    const diagnostic& first = failure.findings().front();
    EXPECT_FALSE(first.remedy.empty());
    return std::to_string(first.where.line) + ":" + std::to_string(first.where.column) + " " + first.code;
  }
}

/// YAML 1.1 wants a point in every float, and Python's `1e-07` has none.
std::string yaml_scalar(const value& content) {
  std::string text = to_json(content);
  if (content.if_float() != nullptr && text.find('.') == std::string::npos) {
    text.insert(text.find('e'), ".0");
  }
  return text;
}

/// In block style, ending in a line break, to follow a `-` or a `key:` at `indent`.
std::string as_block(const value& content, const std::string& indent = "") {
  std::string text = "\n";
  for (const value& item : content.items()) {
    text += indent + "-" + as_block(item, indent + "  ");
  }
  for (const auto& [key, member] : content.entries()) {
    text += indent + to_json(key) + ":" + as_block(member, indent + "  ");
  }
  return text.size() > 1 ? text : " " + yaml_scalar(content) + "\n";
}

std::string with_line_ends(const std::string& text, std::string_view line_end) {
  std::string changed;
  for (const char each : text) {
    changed += each == '\n' ? line_end : std::string_view{&each, 1};
  }
  return changed;
}

TEST(Yaml, TypesPlainScalarsAsPyYamlDoes) {
  const std::vector<std::pair<std::string, std::string>> typed{
      {"[yes, No, ON, off, y, tRue, '1', \"no\"]", R"([true, false, true, false, "y", "tRue", "1", "no"])"},
      {"[~, null, Null, nil, '']", R"([null, null, null, "nil", ""])"},
      {"[7, -7, +7, 1_000, 017, 0x1F, 0b101, 08, 0o7]", R"([7, -7, 7, 1000, 15, 31, 5, "08", "0o7"])"},
      {"[1.0, .5, 1., 1.5e+3, 1e3, 1.5e3, 1.2.3]", R"([1.0, 0.5, 1.0, 1500.0, "1e3", "1.5e3", "1.2.3"])"},
      {"- 12:30\n- 1:00:00.5\n- 12:70", R"([750, 3600.5, "12:70"])"},
      {"[123456789012345678901234567890, !!str 5, !!float 5]",
       R"([123456789012345678901234567890, "5", 5.0])"}};
  for (const auto& [text, json] : typed) {
    EXPECT_EQ(to_json(read_yaml(text)), json) << text;
  }
  EXPECT_EQ(read_yaml("-.inf").number_or(0), -std::numeric_limits<double>::infinity());
}

TEST(Yaml, DatesAndKeysStayText) {
  EXPECT_EQ(to_json(read_yaml("{day: 2031-04-05, 7: a, yes: b}")),
            R"({"day": "2031-04-05", "7": "a", "true": "b"})");
}

TEST(Yaml, OwnKeysWinOverMergedOnesAndTheFirstMergeOverTheNext) {
  const value root = read_yaml("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}");
  EXPECT_EQ(root["c"], read_yaml("{x: 3, y: 1, z: 2}"));
}

TEST(Yaml, ReadsBlockScalars) {
  EXPECT_EQ(to_json(read_yaml("a: |\n  x\n   y\n\nb: >-\n  x\n  y\nc: |+\n  x\n\nd: x\n  y\n")),
            R"({"a": "x\n y\n", "b": "x y", "c": "x\n\n", "d": "x y"})");
}

/// PyYAML writes a prompt that ends in a line break this way.
TEST(Yaml, KeepsAllOfAQuotedText) {
  EXPECT_EQ(to_json(read_yaml("é: 'x\n\n  '\nb: &b \"\\_\\N\"\nc: *b\n")),
            "{\"é\": \"x\\n\", \"b\": \"\u00A0\xC2\x85\", \"c\": \"\u00A0\xC2\x85\"}");
}

TEST(Yaml, NamesWhatPastingBringsAlong) {
  const auto refused_for = [](const char* cause) {
    return testing::ThrowsMessage<input_error>(testing::HasSubstr(cause));
  };
  EXPECT_THAT([] { read_yaml("```yaml\na: 1\n```\n"); }, refused_for("Markdown fence"));
  EXPECT_THAT([] { read_yaml("a:\u00A0x\nb: 1\n"); }, refused_for("1:3: not valid YAML: a no-break space"));
}

TEST(Yaml, WarnsOfAKeyGivenTwice) {
  const yaml_document document = parse_yaml("a: 1\nb: 2\na: 3", "test.yaml");
  EXPECT_EQ(to_json(document.root), R"({"a": 3, "b": 2})");
  ASSERT_EQ(document.warnings.size(), 1);
  EXPECT_EQ(document.warnings[0].where.line, 3);
}

std::string warnings_of(const std::string& text) {
  std::string all;
  for (const diagnostic& each : parse_yaml(text, "").warnings) {
    all += to_string(each, command_line_wording) + "\n";
  }
  return all;
}

TEST(Yaml, WarnsWhereItDoesNotSayWhatWasMeant) {
  const std::vector<std::pair<std::string, std::string>> surprises{
      {"context: {country: NO}", R"(:1:20: YAML reads NO as false (write "NO" for the text, or else false))"},
      {"context: {names: {no: Norway}}", "reads no as false"},
      {"context:\n  answers: [yes]", ":2:13: YAML reads yes as true"},
      {"context: {zip: 010}", "reads 010 as 8"},
      {"context: {at: 1:30}", "reads 1:30 as 90"},
      {"context: {version: 1.10}", "reads 1.10 as 1.1"},
      {"context: {phone: +4712345678}", "as 4712345678"},
      {"context:\n  colour: #ff0000\n  n: 1", ":2:11: '#' starts a comment"},
      {"context:\n  order: Order #12", ":2:16: '#' starts a comment"},
      {"context:\n  task: Give the # of rows", "'#' starts a comment"},
      {"context: {tone: warm, brief}", ":1:23: YAML reads this as a key with no value"},
      {"states: {a: {input: {mode: off}}}", "reads off as false"},
      {"base: &b [on]\nparams: {fast: {stop: *b}, balanced: {stop: *b}}", ":1:11: YAML reads on as true"},
      {"params: {fast: {top_p: 1e-1}}", "write 1.0e-1 for the number"},
      {"prompt: Label this\n  ticket #{{id}}", ":2:10: '#' starts a comment"},
      {"when: urgent  # or late", "'#' starts a comment"},
      {R"(prompt: "Simplify \frac{1}{2}")", "control characters"}};
  for (const auto& [text, words] : surprises) {
    EXPECT_THAT(warnings_of(text), testing::HasSubstr(words)) << text;
    EXPECT_EQ(parse_yaml(text, "").warnings.size(), 1) << text;
  }
}

TEST(Yaml, HonestValuesAndCommentsGetNoWarning) {
  for (const char* text :
       {"context: {a: true, b: False, c: 0, d: -12, e: 0.50, f: 1.0}",
        "context: {g: 1_000, h: 2.5e-3, i: null, j: 1.2.10}",
        "context: {a: 'NO', b: \"010\", c: !!str 1:30, d: a#b, e: , f: 2026-03-04}",
        "context:\n  n: 5 #five\n  lang: en # the default\n  task: Sum it up  # the default\n  later: # none",
        "states: {input: {reason: yes}}\nbudget: 9 # steps\nallow_write: on", "when: otherwise # the rest",
        "context:\n  topic: state machines # a default", "prompt: |\n  Ticket #12\n# a comment\noutput: x",
        "prompt: 'Ticket #12' # quoted", "prompt: Label it\n# a comment\noutput: x"}) {
    EXPECT_EQ(warnings_of(text), "") << text;
  }
}

TEST(Yaml, ColumnsCountCodePoints) {
  const yaml_document document = parse_yaml("a:\n  - {東京: é, to: here}\n", "test.yaml");
  EXPECT_EQ(to_string(document.locate(yaml_path{"a"} / 0 / "to")), "test.yaml:2:17");
  EXPECT_EQ(to_string(document.locate({"a", "absent"})), "test.yaml:1:1");
}

TEST(Yaml, RefusesWithAPlaceAndACause) {
  EXPECT_EQ(refusal_of("a:\n\tb: 1"), "2:1 yaml-syntax");
  EXPECT_EQ(refusal_of("a: \"open\nb: 2\n"), "1:4 yaml-syntax");
  EXPECT_EQ(refusal_of("a: 1\n---\nb: 2"), "2:1 yaml-syntax");
  EXPECT_EQ(refusal_of("over: {{items}}"), "1:7 unquoted-placeholder");
  EXPECT_EQ(refusal_of("a: !!python/object:os.system x"), "1:4 yaml-syntax");
  EXPECT_EQ(refusal_of("a: &a [*a]"), "1:8 yaml-syntax");
  EXPECT_EQ(refusal_of("a: caf\xE9"), "1:7 bad-encoding");
}

TEST(Yaml, RefusesWhatIsPastItsLimits) {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(to_json(read_yaml(nested(limits::nesting_depth))), nested(limits::nesting_depth));
  EXPECT_EQ(refusal_of(nested(100'000)), "1:101 too-deep");
  std::string doubling = "- &n0 [x, x]\n";
  for (int level = 1; level < 60; ++level) {
    const std::string earlier = "*n" + std::to_string(level - 1);
    doubling.append("- &n" + std::to_string(level)).append(" [").append(earlier).append(", ");
    doubling.append(earlier).append("]\n");
  }
  EXPECT_THAT(refusal_of(doubling), testing::EndsWith("too-large"));
}

RC_GTEST_PROP(Yaml, ReadsBackWhatIsWrittenHoweverItIsSaved, (const value& content)) {
  const std::string start = *rc::gen::element<std::string>("", "\xEF\xBB\xBF", "# A note\n", "---");
  const std::string line_end = *rc::gen::element<std::string>("\n", "\r\n", "\r", " \n");
  RC_ASSERT(to_json(read_yaml(with_line_ends(start + as_block(content), line_end))) == to_json(content));
}

RC_GTEST_PROP(Yaml, AnyTextIsReadOrRefusedWithAPlace, ()) {
  const auto piece = rc::gen::element<std::string>("a", "é", " ", "\n", "\n  ", ": ", "- ", "? ", ",", "[",
                                                   "]", "{", "}", "&a ", "*a", "<<", "|", ">", "'", "\"",
                                                   "\\", "#", "!", "\t", "\xFF", "---", "0x", "_", "1");
  for (int round = 0; round < 20; ++round) {
    std::string text;
    for (const std::string& each :
         *rc::gen::resize(10, rc::gen::container<std::vector<std::string>>(piece))) {
      text += each;
    }
    try {
      RC_ASSERT(!find_invalid_utf8(to_json(read_yaml(text))).has_value());
    } catch (const input_error& failure) {
      RC_ASSERT(failure.findings().front().where.line >= std::size_t{1});
    }
  }
}

}  // namespace
}  // namespace mkfan
