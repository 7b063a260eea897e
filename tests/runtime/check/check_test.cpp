#include "runtime/check/check.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/files/files.hpp"
#include "base/text.hpp"
#include "frontends/wording/wording.hpp"
#include "runtime/check/findings.hpp"
#include "tests/support/values.hpp"

namespace mkfan {
namespace {

yaml_document read_sample(const std::string& name) {
  const std::string path = MKFAN_SOURCE_DIR "/tests/runtime/check/machines/" + name;
  return parse_yaml(read_document(path), path);
}

/// Knows one machine, `mailer`, whose first state sends a reply.
class mailer_catalog : public machine_catalog {
public:
  const machine* find(const std::string& name) override { return name == "mailer" ? &mailer_ : nullptr; }
  std::vector<std::string> names() override { return {"mailer"}; }

private:
  machine mailer_ = build_machine(parse_yaml("{entry: send, states: {send: {tool: send_reply}}}", "").root);
};

std::vector<diagnostic> findings_in(const yaml_document& document, check_options options = {.lint = true}) {
  mailer_catalog catalog;
  findings all{document};
  for (const diagnostic& each : check_machine(document, catalog, options)) {
    all.add(each);
  }
  for (const diagnostic& each : check_data({document}, std::nullopt)) {
    if (options.lint || !is_lint_finding(each)) {
      all.add(each);
    }
  }
  return all.take();
}

/// A line `#   ^ error some-code: words` says that the line above has such a finding at that column, and
/// that its remedy holds those words.
struct marked_finding {
  std::string heading;
  std::string remedy;
};

std::vector<marked_finding> marks_in(const std::string& source) {
  std::vector<marked_finding> marks;
  std::size_t number = 0;
  std::size_t marked_line = 0;
  for (const std::string& line : split(source, '\n')) {
    ++number;
    const std::size_t caret = line.find_first_not_of("# ");
    if (!line.starts_with('#') || caret == std::string::npos || (line[caret] != '^' && line[caret] != '<')) {
      marked_line = number;
      continue;
    }
    const std::size_t column = line[caret] == '<' ? 1 : caret + 1;  // No caret fits below the first column.
    const std::size_t colon = line.find(": ");
    marks.push_back({std::to_string(marked_line) + ":" + std::to_string(column) +
                         line.substr(caret + 1, colon - caret - 1),
                     colon == std::string::npos ? "" : line.substr(colon + 2)});
  }
  return marks;
}

class CheckedMachine : public testing::TestWithParam<std::string> {};

TEST_P(CheckedMachine, HasExactlyTheMarkedFindings) {
  const std::string source = read_document(GetParam());
  const std::vector<diagnostic> found = findings_in(parse_yaml(source, GetParam()));
  const std::vector<marked_finding> marks = marks_in(source);
  std::string actual;
  std::string expected;
  for (const diagnostic& each : found) {
    actual += std::to_string(each.where.line) + ":" + std::to_string(each.where.column) + " " +
              to_string(each.level) + " " + each.code + "\n";
  }
  for (const marked_finding& each : marks) {
    expected += each.heading + "\n";
  }
  ASSERT_EQ(actual, expected);
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_THAT(command_line_wording(found[i].remedy), testing::HasSubstr(marks[i].remedy));
    EXPECT_EQ(found[i].excerpt, split(source, '\n').at(found[i].where.line - 1));
  }
}

TEST_P(CheckedMachine, LintAddsOnlyItsOwnFindings) {
  const yaml_document document = parse_yaml(read_document(GetParam()), GetParam());
  const std::vector<diagnostic> linted = findings_in(document);
  const std::vector<diagnostic> checked = findings_in(document, {});
  EXPECT_EQ(std::count_if(checked.begin(), checked.end(), is_lint_finding), 0);
  EXPECT_EQ(std::count_if(linted.begin(), linted.end(), is_lint_finding), linted.size() - checked.size());
}

INSTANTIATE_TEST_SUITE_P(Files, CheckedMachine,
                         testing::ValuesIn(files_in(MKFAN_SOURCE_DIR "/tests/runtime/check/machines",
                                                    {".mkl"})),
                         [](const auto& each) { return split(split(each.param, '/').back(), '.').front(); });

TEST(Check, StrictMakesAnUnknownVersionAnError) {
  EXPECT_FALSE(has_errors(findings_in(read_sample("unknown_version.mkl"))));
  EXPECT_TRUE(has_errors(findings_in(read_sample("unknown_version.mkl"), {.strict = true})));
}

TEST(Check, WhatIsNoMapIsOneError) {
  for (const char* text : {"", "just words", "[a, b]"}) {
    const std::vector<diagnostic> found = findings_in(parse_yaml(text, "test.mkl"));
    ASSERT_EQ(found.size(), 1) << text;
    EXPECT_EQ(found[0].code, "invalid-value");
  }
}

/// `content` with one part, at a random depth, replaced by any value.
value damaged(const value& content) {
  const std::size_t parts = content.items().size() + content.entries().size();
  if (parts == 0 || *rc::gen::resize(100, rc::gen::inRange(0, 8)) == 0) {
    return *any_value(2);
  }
  const auto chosen = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, parts));
  if (content.is_list()) {
    value_list items = content.items();
    items[chosen] = damaged(items[chosen]);
    return items;
  }
  value_map entries = content.entries();
  const std::string key = entries.keys()[chosen];
  entries.set(key, damaged(entries[key]));
  return entries;
}

RC_GTEST_PROP(Check, ADamagedMachineHasPlacedFindingsOrLeadsNowhereUnknown, ()) {
  static const value sound = read_sample("sound.mkl").root;
  value_map changed = sound.entries();
  const auto key = *rc::gen::weightedOneOf<std::string>(
      {{4, rc::gen::just<std::string>("states")}, {1, rc::gen::elementOf(changed.keys())}});
  changed.set(key, damaged(changed[key]));
  const yaml_document document = parse_yaml(to_json(changed), "test.mkl");
  const std::vector<diagnostic> found = findings_in(document);
  for (const diagnostic& each : found) {
    RC_ASSERT(each.where.column != std::size_t{0} && !each.code.empty() && !each.remedy.empty());
  }
  if (has_errors(found)) {
    return;
  }
  const machine built = build_machine(document.root);
  RC_ASSERT(built.find_state(built.entry) != nullptr);
  for (const machine_state& state : built.states) {
    for (const gate& each : state.gates) {
      RC_ASSERT(each.policy == gate_policy::fail || each.to == end_state || built.find_state(each.to));
    }
  }
}

}  // namespace
}  // namespace mkfan
