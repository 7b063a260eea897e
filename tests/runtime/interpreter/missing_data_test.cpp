#include <fmt/format.h>

#include "frontends/wording/wording.hpp"
#include "runtime/host/builtin_hooks.hpp"
#include "tests/runtime/interpreter/rig.hpp"

namespace mkfan {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// `first` goes over `rows` and leaves `made`. Each is a state but for its output and its gates.
rig two_stages(std::string_view rows, std::string_view first, std::string_view second = "prompt: Done.") {
  const std::string top = fmt::format(R"(
    machine: stages
    entry: first
    states:
      first: {{over: "{{{{rows}}}}", {}, output: made, gates: [{{when: otherwise, then: ok, to: second}}]}}
      second: {{{}, output: last, gates: [{{when: otherwise, then: ok, to: END}}]}}
  )",
                                      first, second);
  rig job{top, R"(
    machine: callee
    entry: read
    states:
      read: {prompt: "{{t.id}} {{t.text}}", output: out, gates: [{when: otherwise, then: ok, to: END}]}
  )"};
  job.top.context = {{"rows", yaml(rows)}};
  return job;
}

std::vector<std::string> texts_of(const value& list) {
  std::vector<std::string> texts;
  for (const value& each : list.items()) {
    texts.push_back(each.text());
  }
  return texts;
}

TEST(FailedRows, GoNoFurtherThoughTheirLookalikesDo) {
  rig job = two_stages("[a, b, '[branch-error: in the input]']", R"(prompt: "{{item}}")",
                       R"(over: "{{made}}", prompt: "{{item}}")");
  job.model = [next = 0](const model_call& /*call*/) mutable {
    ++next;
    return call_result{next == 1 ? call_status::refused : call_status::ok,
                       next == 2 ? "[branch-error: said]" : "ok"};
  };
  EXPECT_THAT(texts_of(job.run()["result"]),
              testing::ElementsAre("[branch-error: upstream-failed]", "ok", "ok"));
  EXPECT_EQ(job.asked_for("second").size(), 2);
}

TEST(MissingFields, ARowWithNoneFailsAndOneWithSomeRuns) {
  for (const char* first :
       {R"(prompt: "{{item.id}} {{item.text}}")", R"(call: callee, input: {t: "{{item}}"})"}) {
    rig job = two_stages("[{id: a, text: b}, {body: c}, {id: null, text: ' '}, {id: 0}]", first);
    const auto failed = StartsWith("[branch-error: missing-field");
    EXPECT_THAT(texts_of(job.run()["trace"].items().at(0)["branches"]),
                testing::ElementsAre("ok", failed, failed, "ok"));
    EXPECT_EQ(job.calls.size(), 3);
  }
}

TEST(MissingFields, OneThatNoRowOfAMadeListHasStopsThatFanOut) {
  for (const auto& [second, hint] :
       {std::pair{R"(over: "{{made}}", prompt: "{{item.id}} {{item.txet}}")", "did you mean {{item.txt}}?"},
        {R"(over: "{{made}}", call: callee, input: {t: "{{item}}"})", "did you mean {{t.txt}}?"}}) {
    rig job = two_stages("[a, b]", R"(prompt: "{{item}}", parse: json)", second);
    job.model = replies({"no JSON", R"({"id": 1, "txt": "x"})"});
    EXPECT_EQ(job.run()["error"], "missing-field");
    EXPECT_THAT(command_line_wording(job.ended.hint), HasSubstr(hint));
  }
}

TEST(MissingFields, APromptThatFindsNothingIsNotSent) {
  rig job = two_stages("[]", "prompt: x", R"(prompt: "{{r.lable}}")");
  job.top.context.set("r", yaml("{label: bug}"));
  EXPECT_THAT(job.run()["error"].text(), StartsWith("missing-field"));
  EXPECT_TRUE(job.calls.empty());
  for (const char* reply : {"{}", "{lable: null}"}) {
    rig empty = job;
    empty.top.context.set("r", yaml(reply));
    EXPECT_THAT(empty.run()["error"].text(), StartsWith("missing-field"));
  }

  rig partly = two_stages("[]", "prompt: x", R"(prompt: "{{r.label}} {{r.why}} {{human.reply}}")");
  partly.top.context = job.top.context;
  EXPECT_EQ(partly.run()["status"], "done");
  EXPECT_THAT(partly.ended.notes, testing::ElementsAre(HasSubstr("{{r.why}}")));
}

TEST(Hooks, ReadIntoValuesUnderStrictRules) {
  const value context = yaml("{r: {label: spam, sure: true}, 'a.b': top, a: {b: inner}}");
  const auto holds = [&](const char* name, bool strict) {
    return builtin_hook({name, context, {}, strict}, no_chunks());
  };
  for (const char* name : {"eq:r.label:spam", "eq:r.sure:true", "eq:r.sure:True"}) {
    EXPECT_EQ(holds(name, true), true) << name;
    EXPECT_EQ(holds(name, false), false) << name;
  }
  EXPECT_EQ(holds("neq:r.label:spam", true), false);
  EXPECT_EQ(holds("eq:a.b:top", true), true);
  EXPECT_EQ(missing_key_of_hook("eq:r.lable:spam", context.entries()), "r.lable");
  EXPECT_EQ(missing_key_of_hook("eq:human.reply:yes", context.entries()), std::nullopt);

  const value writes = as_results(value_list{R"({"written": true})", R"({"written": false})"});
  EXPECT_EQ(builtin_hook({"write_failed", {}, writes, true}, no_chunks()), true);
}

}  // namespace
}  // namespace mkfan
