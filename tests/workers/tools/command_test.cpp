#include <thread>

#include "base/files/files.hpp"
#include "tests/workers/tools/fixture.hpp"

namespace mkfan {
namespace {

class CommandBinding : public tools_fixture {
protected:
  /// The `command` field of a binding to a new shell script.
  std::string script(const std::string& body) {
    std::filesystem::permissions(project.write("tool", "#!/bin/sh\n" + body + "\n"),
                                 std::filesystem::perms::owner_all);
    return "command: [./tool]";
  }
};

TEST_F(CommandBinding, InputIsJsonOnStdinAndNoShellReadsAnything) {
  bind_tool("command: [cat]");
  EXPECT_THAT(call("t", {{"text", "$(b); é\n"}}), answers(R"({"text": "$(b); é\n"})"));
  bind_tool("command: [echo, '$HOME; *']");
  EXPECT_THAT(call("t"), answers("$HOME; *"));
}

TEST_F(CommandBinding, AStoredListOfAnySizeStreamsThroughBothPipes) {
  const value_list rows(5'000, value{std::string(100, 'x')});
  const value_map input{{"rows", chunks->store(rows, 100)}};
  bind_tool("command: [cat]");
  EXPECT_EQ(observe("t", input)["rows"], value{rows});
  bind_tool("command: [echo, unread]");
  EXPECT_THAT(call("t", input), answers("unread"));
}

TEST_F(CommandBinding, AFailureNamesTheToolAndQuotesItsStderr) {
  bind_tool(script("echo partial; echo no such city >&2; exit 3"));
  EXPECT_THAT(call("t"), fails_with("tool 't': exited with code 3: no such city"));
  bind_tool(script("kill -TERM $$"));
  EXPECT_THAT(call("t"), fails_with("was ended by signal 15"));
}

TEST_F(CommandBinding, AProgramThatCannotStartSaysWhy) {
  bind_tool("command: [./absent]");
  EXPECT_THAT(tools->tool("t").value_or(tool_traits{}).problem, HasSubstr("./absent is not found"));
  EXPECT_THAT(call("t"), fails_with("./absent is not found"));

  const std::string command = script("");
  project.write("tool", "echo hello\n");
  bind_tool(command);
  EXPECT_THAT(call("t"), fails_with("a script needs a #! line"));
  project.write("tool", "#!/bin/sh\r\necho hello\r\n");
  EXPECT_THAT(call("t"), fails_with("Windows line endings"));
}

TEST_F(CommandBinding, OutputIsNeitherCutNorGarbled) {
  bind_tool("command: ['yes'], max_output_bytes: 1000, effect: read");
  EXPECT_THAT(call("t"), fails_with("larger than max_output_bytes (1000)"));
  bind_tool(script(R"(printf 'a\377b\r\n')"));
  EXPECT_THAT(call("t"), fails_with("not UTF-8 at byte 1; it may have taken effect"));
}

TEST_F(CommandBinding, ATimeoutWarnsThatAnEffectMayHaveHappened) {
  bind_tool("command: [sleep, '600'], timeout_seconds: 0.05");
  EXPECT_THAT(call("t"), fails_with("no answer within timeout_seconds (0.05); it may have taken effect"));
}

TEST_F(CommandBinding, DroppingTheBackendEndsItsProgramsAndCallsNoHandler) {
  bind_tool(script("echo $$ > new; mv new pid; exec sleep 600"));
  std::future<call_result> result = start(tool_call{"t", value_map{}});
  while (!std::filesystem::exists(project / "pid")) {
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }
  tools.reset();
  EXPECT_THROW(result.get(), std::future_error);
  EXPECT_FALSE(std::filesystem::exists("/proc/" + std::to_string(std::stoi(read_document(project / "pid")))));
}

TEST_F(CommandBinding, CallsBeyondTheConcurrencyWaitTheirTurn) {
  bind_tool(script("mkdir alone || exit 1; sleep 0.01; rmdir alone; cat") + ", concurrency: 1");
  std::vector<std::future<call_result>> results(10);
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i] = start(tool_call{"t", value_map{{"n", i}}});
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    EXPECT_THAT(results[i].get(), answers(fmt::format(R"({{"n": {}}})", i)));
  }
}

TEST_F(CommandBinding, CallsWithinTheConcurrencyRunTogether) {
  bind_tool(script("touch here.$$; until [ $(ls here.* | wc -l) = 2 ]; do sleep 0.01; done") +
            ", concurrency: 2");
  std::future<call_result> first = start(tool_call{"t", value_map{}});
  EXPECT_THAT(call("t"), answers(""));
  EXPECT_THAT(first.get(), answers(""));
}

TEST_F(CommandBinding, OnlyTheSecretsThatItNamesReachAProgramAndNoneComesBack) {
  for (const char* name : {"OPENAI_API_KEY", "TAVILY_API_KEY", "MKFAN_NATS_TOKEN"}) {
    set_variable(name, "withheld-from-tools");
  }
  set_variable("ORDINARY", "passed");
  project.write(".env", "CRM_TOKEN=granted-to-this-tool\nOTHER=withheld-from-tools\n");
  bind_tool(script("env; echo length ${#CRM_TOKEN}") + ", env: [CRM_TOKEN]");
  EXPECT_THAT(call("t"), answers(testing::AllOf(HasSubstr("ORDINARY=passed"), HasSubstr("length 20"),
                                                Not(HasSubstr("withheld")), Not(HasSubstr("granted")))));
}

TEST_F(CommandBinding, ARepeatedCallCarriesTheSameIdempotencyKey) {
  bind_tool("command: [printenv, MKFAN_IDEMPOTENCY_KEY]");
  const std::string key = call("t", {}, "run/a state\n/1").text;
  EXPECT_THAT(key, testing::MatchesRegex("[0-9a-f]+"));
  EXPECT_THAT(call("t", {}, "run/a state\n/1"), answers(key));
  EXPECT_THAT(call("t", {}, "run/a state\n/2"), answers(Not(key)));
}

TEST_F(CommandBinding, AHookAnswersWithItsExitCode) {
  bind_hook(script(R"(cat > asked; grep -q '"amount": 5' asked)"));
  EXPECT_THAT(ask("h", {{"amount", 5}}, value_list{1, 2}), answers("true"));
  EXPECT_EQ(read_document(project / "asked"), "{\"context\": {\"amount\": 5}, \"output\": [1, 2]}\n");
  EXPECT_THAT(ask("h", {{"amount", 6}}), answers("false"));
  bind_hook(script("exit 2"));
  EXPECT_THAT(ask("h"), fails_with("hook 'h': exited with code 2"));
}

TEST_F(CommandBinding, AHookThatCrashesHasNotSaidFalse) {
  bind_hook("command: [python3, -c, 'raise KeyError(7)']");
  EXPECT_THAT(ask("h"), fails_with("KeyError: 7"));
  bind_hook(script("echo over the limit >&2; echo false; exit 1"));
  EXPECT_THAT(ask("h"), answers("false"));
}

TEST_F(CommandBinding, AHookThatPrintsFalseHasNotSaidTrue) {
  bind_hook("command: [python3, -c, 'print(1 > 2)']");
  EXPECT_THAT(ask("h"), answers("false"));
}

}  // namespace
}  // namespace mkfan
