#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/text.hpp"
#include "frontends/wording/wording.hpp"
#include "runtime/check/check.hpp"
#include "runtime/check/stray_placeholders.hpp"

namespace mkfan {
namespace {

using testing::HasSubstr;

std::vector<stray_placeholder> strays_in(const std::string& prompt, bool ignores_item = false) {
  const auto has_name = [](const std::string& name) { return name == "item" || name == "topic"; };
  return find_stray_placeholders(prompt, {has_name, ignores_item});
}

TEST(StrayPlaceholders, EachComesWithItsRightSpelling) {
  const std::vector<std::pair<std::string, std::string>> slips{
      {"{{item.Review Text}}", "item.review_text"},
      {"{{ item.a-b }}", "item.a_b"},
      {"{{item['Review Text']}}", "item.review_text"},
      {"{{item[\"x\"]}}", "item.x"},
      {"{{item.tags[0]}}", "item.tags"},
      {"{{item.x | upper}}", "item.x"},
      {"{{item.x.upper()}}", "item.x"},
      {"{{item.price:.2f}}", "item.price"},
      {"{{Review Text}}", "item.review_text"},
      {"{{item.Größe (cm)}}", "item.größe_cm"},
      {"{item.x}", "item.x"},
      {"${item.x}", "item.x"},
      {"<text>{item}</text>", "item"},
      {"{topic}", "topic"},
      {"```\n{item.x}\n```", "item.x"},
      {"{{item.x}", "item.x"},
      {"{{text}", "item.text"},
      {"{item.x}}", "item.x"},
      {"{{item.x", "item.x"},
      {"item.x}}", "item.x"}};
  for (const auto& [written, meant] : slips) {
    const auto found = strays_in("Row {{item.id}}: label " + written + " now.");
    ASSERT_EQ(found.size(), 1) << written;
    EXPECT_EQ(found[0].meant, meant) << written;
    EXPECT_THAT(written, HasSubstr(found[0].written));
  }
}

TEST(StrayPlaceholders, OneBraceAroundAFieldCountsOnlyWhenNoBranchSeesItsRow) {
  EXPECT_EQ(strays_in("Label {text}", true).at(0).meant, "item.text");
  EXPECT_TRUE(strays_in("Label {{item.text}} as {label}").empty());
}

TEST(StrayPlaceholders, JsonAndCodeAreNone) {
  for (const char* honest : {R"({"item": {"topic": {"a": 1}}})",
                             R"({"a": {"b": {{item.x}}}})",
                             R"({{"label": "x"}})",
                             R"({"a": {"b": topic}})",
                             "{item: 1, topic: {a: b}}",
                             "{item, topic}",
                             "{{{item.x}}}",
                             R"(<p style={{color: "red"}}>)",
                             "{{topic: 1}}",
                             "int m[2][2] = {{1, 2}, {3, 4}};",
                             "{{a}, {b}}",
                             "{{x, y}}",
                             "if (ok) { item.run(); }",
                             "for (;;) {if (a) {return item}}",
                             "echo ${HOME}",
                             "```jsx\n<li>{item.name}</li>\n```",
                             R"(print(f"{item.name}"))",
                             R"(\boxed{topic})",
                             R"(\frac{{a+b}}{2})",
                             "{{#each rows}}",
                             "{} {{}} {{ }}",
                             "Answer as {item.id}: label"}) {
    EXPECT_TRUE(strays_in(std::string{"Row {{item.id}}: "} + honest).empty()) << honest;
  }
}

RC_GTEST_PROP(StrayPlaceholders, EachIsAWholePartOfItsSource, ()) {
  const std::vector<std::string> pieces{"{",  "}", "{{", "}}", "item", ".", " ",
                                        "\n", "é", "`",  "[",  "'",    "|", "x"};
  const std::string source = fmt::format(
      "{}", fmt::join(*rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)), ""));
  for (const stray_placeholder& each : strays_in(source, true)) {
    RC_ASSERT(source.find(each.written) != std::string::npos);
    RC_ASSERT(!find_invalid_utf8(each.written + each.meant));
  }
}

/// A machine whose states run in turn, each with the output `NAME_out` unless it has its own.
std::string chain(const std::string& name, const std::string& context,
                  const std::vector<std::string>& states) {
  std::string text = fmt::format("machine: {}\nentry: s0\ncontext: {}\nstates:\n", name, context);
  for (std::size_t i = 0; i < states.size(); ++i) {
    const std::string next = i + 1 < states.size() ? fmt::format("s{}", i + 1) : "END";
    text += fmt::format("  s{0}: {{<<: {{output: s{0}_out, gates: [{{when: otherwise, to: {1}}}]}}, {2}}}\n",
                        i, next, states[i]);
  }
  return text;
}

std::string findings_of(const std::vector<std::string>& machines, const char* given = "{}") {
  std::vector<yaml_document> documents;
  documents.reserve(machines.size());
  for (const std::string& each : machines) {
    documents.push_back(parse_yaml(each, fmt::format("m{}", documents.size())));
  }
  std::optional<value_map> inputs;
  if (given != nullptr) {
    inputs = parse_yaml(given, "").root.entries();
  }
  std::string all;
  for (const diagnostic& each : check_data(documents, inputs, {"search"})) {
    all += fmt::format("{} {} {}\n", to_string(each.level), each.code, to_string(each, command_line_wording));
  }
  return all;
}

std::string in_chain(const std::vector<std::string>& states, const char* given = "{}") {
  return findings_of({chain("top", "{items: [], ticket: {body: ''}, topic: ''}", states)}, given);
}

std::string hook(const std::string& name) {
  return "gates: [{when: so, hook: '" + name + "', to: END}]";
}

TEST(Data, ANameThatNothingProvidesIsRefused) {
  EXPECT_THAT(in_chain({"over: '{{items}}', prompt: '{{text}}'"}), HasSubstr("write {{item.text}}"));
  EXPECT_THAT(in_chain({"prompt: '{{item.text}}'"}), HasSubstr("a state with 'over'"));
  EXPECT_THAT(in_chain({"prompt: '{{ topc }}'"}), HasSubstr("did you mean 'topic'?"));
  EXPECT_THAT(in_chain({"prompt: '{{ticket.bdy}}'"}), HasSubstr("did you mean 'body'?"));
  EXPECT_THAT(in_chain({"prompt: a", "prompt: '{{s0}}'"}), HasSubstr("did you mean 's0_out'"));
  EXPECT_THAT(in_chain({"prompt: '{{late}}'", "prompt: b, output: late"}), HasSubstr("never runs before"));
}

TEST(Data, InputsLoopsAndRepliesProvideNames) {
  EXPECT_EQ(in_chain({"prompt: '{{lang}} {{ticket.body}} {{ticket.id}} {{topic.any}}'"},
                     "{lang: fr, ticket: {id: 1}}"),
            "");
  EXPECT_EQ(in_chain({"prompt: '{{s0_out}}', gates: [{when: so, repair: 1, to: s0}]"}), "");
  EXPECT_EQ(in_chain({"prompt: a, gates: [{when: so, escalate: true, to: s1}]", "prompt: '{{human.reply}}'"}),
            "");
}

TEST(Data, WhatTheHostCouldStillGiveIsOnlyAWarning) {
  EXPECT_THAT(in_chain({"prompt: '{{lang}}'"}, nullptr), testing::StartsWith("warning unknown-placeholder"));
  EXPECT_THAT(in_chain({"over: '{{topic}}', prompt: '{{item}}'"}, nullptr),
              testing::StartsWith("warning not-a-list"));
  EXPECT_THAT(in_chain({"prompt: a", "prompt: '{{s0_out.x}}'"}, nullptr), testing::StartsWith("error"));
}

TEST(Data, TextAndListsHaveNoFields) {
  const std::string map = "over: '{{items}}', prompt: '{{item}}'";
  EXPECT_THAT(in_chain({"prompt: a, output: topic", "prompt: '{{topic.x}}'"}),
              HasSubstr("add 'parse: json'"));
  EXPECT_THAT(in_chain({map, "over: '{{s0_out}}', prompt: '{{item.x}}'"}), HasSubstr("'s0' gives text"));
  EXPECT_THAT(in_chain({map + ", parse: json", "prompt: '{{s0_out.x}}'"}), HasSubstr("is a list"));
  EXPECT_THAT(in_chain({"tool: search", "prompt: '{{s0_out.results}}'"}),
              HasSubstr("the tool of state 's0'"));
  EXPECT_EQ(in_chain({map + ", parse: json", "over: '{{s0_out}}', prompt: '{{item.x.y}}'"}), "");
  EXPECT_EQ(
      in_chain({"prompt: a, output: r", "prompt: '{{r}}', parse: json, output: r", "prompt: '{{r.x}}'"}), "");
}

TEST(Data, OverNeedsAList) {
  EXPECT_THAT(in_chain({"over: items, prompt: '{{item}}'"}), HasSubstr(R"(over: "{{items}}")"));
  EXPECT_THAT(in_chain({"over: '{{items}} {{topic}}', prompt: '{{item}}'"}), HasSubstr("must name one list"));
  EXPECT_THAT(in_chain({"over: '{{items}}', prompt: '{{item}}'"}, "{items: a.csv}"),
              HasSubstr("--input items="));
  EXPECT_THAT(in_chain({"prompt: a", "over: '{{s0_out}}', prompt: '{{item}}'"}),
              HasSubstr("add 'parse: list'"));
  EXPECT_EQ(in_chain({"prompt: a, parse: json", "over: '{{s0_out.rows}}', prompt: '{{item.x}}'"}), "");
  EXPECT_EQ(in_chain({"prompt: a, accumulate: true", "over: '{{s0_out}}', prompt: '{{item}}'"}), "");
}

TEST(Data, OnlyTemplatesTakePlaceholders) {
  EXPECT_THAT(in_chain({"prompt: a, structure: 'On {{topic}}'"}), HasSubstr("'structure' is no template"));
  EXPECT_THAT(in_chain({"tool: t, input: {a: {b: ['{{topic}}']}}"}),
              HasSubstr("under 'input' is no template"));
  EXPECT_THAT(in_chain({"over: '{{items}}', tool: t, input: {a: {item.x}}"}), HasSubstr("{{item.x}}"));
  EXPECT_EQ(in_chain({"prompt: '{{topic}}', structure: 'A line on {{topic}}'"}), "");
  EXPECT_EQ(in_chain({"prompt: a, structure: 'Reads {{topic}}. A line.'"}), "");
  EXPECT_EQ(in_chain({"prompt: a, execution: 'Greet with the merge tag {{first_name}}'"}), "");
}

TEST(Data, AHookComparesOnlyWhatCanBeSet) {
  EXPECT_THAT(
      in_chain({"prompt: a, output: label, " + hook("eq:lable:spam")}, nullptr),
      testing::AllOf(testing::StartsWith("error unknown-hook-key"), HasSubstr("did you mean 'label'?")));
  EXPECT_THAT(in_chain({"prompt: a, output: r, " + hook("neq:r.label:spam")}),
              HasSubstr("add 'parse: json'"));
  EXPECT_THAT(in_chain({"over: '{{items}}', prompt: '{{item}}', " + hook("eq:item.x:1")}),
              HasSubstr("never set"));
  EXPECT_THAT(in_chain({"prompt: a, " + hook("eq:ticket.bdy:x")}), HasSubstr("did you mean 'body'?"));
  EXPECT_EQ(in_chain({"prompt: a, parse: json, output: r, " + hook("eq:r.label:spam")}), "");
  EXPECT_EQ(in_chain({"prompt: a, " + hook("eq:ticket.is_urgent:True")}), "");
  EXPECT_EQ(in_chain({"prompt: a, " + hook("eq:mode:fast")}, "{mode: slow}"), "");
}

TEST(Data, ACalleeIsCheckedForEachCall) {
  const std::string callee = chain("row", "{}", {"prompt: '{{text}}'"});
  const std::string found = findings_of(
      {chain("top", "{}", {"call: row, input: {text: a}", "call: row, input: {body: a}"}), callee}, nullptr);
  EXPECT_THAT(found, testing::StartsWith("error unknown-placeholder m1:5:"));
  EXPECT_THAT(found, HasSubstr("when state 's1' of 'top' calls"));
  EXPECT_THAT(found, testing::Not(HasSubstr("'s0'")));
}

TEST(Data, KindsPassIntoAndOutOfACallee) {
  const std::string reader = chain("row", "{r: {}}", {"prompt: '{{r.x}}'"});
  const auto calling = [&](const std::vector<std::string>& states) {
    return findings_of({chain("top", "{}", states), reader});
  };
  EXPECT_THAT(calling({"prompt: a", "call: row, input: {r: '{{s0_out}}'}"}), HasSubstr("add 'parse: json'"));
  EXPECT_THAT(calling({"call: row, input: {r: {x: 1}}", "prompt: '{{s0_out.y}}'"}), HasSubstr("gives text"));
  EXPECT_EQ(calling({"prompt: a, parse: json", "call: row, input: {r: '{{s0_out}}'}"}), "");
  EXPECT_EQ(findings_of({chain("top", "{}", {"call: top", "prompt: '{{s0_out}}'"})}), "");
}

TEST(Data, AnInputUnderTheWrongKeyIsRefused) {
  const std::string callee = chain("row", "{text: '', tone: dry}", {"prompt: '{{text}} {{tone}}'"});
  const auto passing = [&](const std::string& input) {
    return findings_of({chain("top", "{}", {"call: row, input: " + input}), callee});
  };
  EXPECT_THAT(passing("{txet: a}"), HasSubstr("did you mean 'text'?"));
  EXPECT_THAT(passing("{text: a, tones: b}"), HasSubstr("did you mean 'tone'?"));
  EXPECT_THAT(passing("{message: a}"), HasSubstr("did you mean 'text'?"));
  EXPECT_EQ(passing("{text: a, rubric: for the judge}"), "");
  EXPECT_THAT(findings_of({callee}, "{txet: a}"), HasSubstr("did you mean 'text'?"));
  EXPECT_EQ(findings_of({callee}, "{for_a_hook: a}"), "");
}

}  // namespace
}  // namespace mkfan
