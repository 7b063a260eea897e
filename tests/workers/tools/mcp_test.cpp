#include "tests/workers/tools/fixture.hpp"

namespace mkfan {
namespace {

/// The protocol's reference server, which `./dev test` installs.
class ServerEverything : public tools_fixture {
protected:
  void SetUp() override {
    tools_fixture::SetUp();
    const std::string program =
        MKFAN_SOURCE_DIR "/tests/peers/node_modules/@modelcontextprotocol/server-everything/dist/index.js";
    ASSERT_TRUE(std::filesystem::exists(program)) << "run: npm ci --prefix tests/peers";
    set_variable("OPENAI_API_KEY", "withheld-from-tools");
    configure(fmt::format(R"(
bindings:
  tools:
    echo: {{mcp: &server [node, '{}', stdio]}}
    sum: {{mcp: *server, tool: get-sum}}
    image: {{mcp: *server, tool: get-tiny-image}}
    variables: {{mcp: *server, tool: get-env}}
    slow: {{mcp: *server, tool: trigger-long-running-operation, timeout_seconds: 0.2}}
    absent: {{mcp: *server}}
)",
                          program));
  }
};

TEST_F(ServerEverything, CallsInFlightTogetherEachGetTheirOwnAnswer) {
  std::vector<std::future<call_result>> results(50);
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i] = start(tool_call{"echo", value_map{{"message", fmt::format("é\n{}", i)}}, "run/1"});
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    EXPECT_THAT(results[i].get(), answers(fmt::format("Echo: é\n{}", i)));
  }
  const std::string large(500'000, 'x');
  EXPECT_THAT(call("echo", {{"message", large}}), answers("Echo: " + large));
}

TEST_F(ServerEverything, ResultsBecomeTextAndErrorsFailTheCall) {
  EXPECT_THAT(call("sum", {{"a", 2}, {"b", 3}}), answers(HasSubstr("is 5")));
  EXPECT_THAT(call("image"), answers(HasSubstr("[image: image/png]")));
  EXPECT_THAT(call("variables"), answers(testing::AllOf(HasSubstr("PATH"), Not(HasSubstr("withheld")))));
  EXPECT_THAT(call("sum", {{"a", "two"}}), fails_with("tool 'sum'"));
  EXPECT_THAT(call("absent"), fails_with("not found"));
}

TEST_F(ServerEverything, ALateCallLeavesTheSessionInUse) {
  EXPECT_THAT(call("echo", {{"message", "before"}}), answers("Echo: before"));
  EXPECT_THAT(call("slow", {{"duration", 600}, {"steps", 1}}),
              fails_with("no answer within timeout_seconds"));
  EXPECT_THAT(call("echo", {{"message", "after"}}), answers("Echo: after"));
}

class McpBinding : public tools_fixture {
protected:
  static std::string server(const std::string& version = "2025-06-18") {
    return "mcp: [python3, '" MKFAN_SOURCE_DIR "/tests/workers/tools/scripted_mcp_server.py', '" + version +
           "']";
  }

  call_result replied(std::string_view json) {
    return call("t", {{"do", "reply"}, {"with", parse_json(json).value()}});
  }
};

TEST_F(McpBinding, BothErasOfTheProtocolAreSpoken) {
  for (const char* version : {"2024-11-05", "2025-11-25", "2026-07-28"}) {
    bind_tool(server(version));
    EXPECT_THAT(call("t", {{"do", "cancelled"}}), answers("0")) << version;
  }
  for (const char* version : {"2023-01-01", "2099-01-01"}) {
    bind_tool(server(version));
    EXPECT_THAT(call("t"), fails_with(version));
  }
}

TEST_F(McpBinding, ADoubtfulReplyIsNoResult) {
  bind_tool(server());
  EXPECT_THAT(call("t", {{"do", "garble"}}), fails_with("not UTF-8"));
  EXPECT_THAT(replied(R"({"result": {}, "error": {"code": 5, "message": "no"}})"),
              fails_with("MCP error 5: no"));
}

TEST_F(McpBinding, BindingsShareAServerWhichIsToldOfATimeout) {
  configure(
      fmt::format("bindings: {{tools: {{t: {{{0}}}, hasty: {{{0}, timeout_seconds: 0.05}}}}}}", server()));
  EXPECT_THAT(call("t", {{"do", "cancelled"}}), answers("0"));
  EXPECT_THAT(call("hasty", {{"do", "ignore"}}), fails_with("timeout_seconds"));
  EXPECT_THAT(call("t", {{"do", "cancelled"}}), answers("1"));
}

TEST_F(McpBinding, ACrashedServerIsStartedAgainAndEndsWithTheBackend) {
  bind_tool(server());
  EXPECT_THAT(call("t", {{"do", "crash"}}),
              fails_with("exited with code 1: out of cheese; it may have taken"));
  bind_tool(server() + ", effect: read");
  EXPECT_THAT(call("t", {{"do", "crash"}}), may_be_retried_after("out of cheese"));

  const std::string process = "/proc/" + call("t", {{"do", "pid"}}).text;
  EXPECT_TRUE(std::filesystem::exists(process));
  tools.reset();
  EXPECT_FALSE(std::filesystem::exists(process));
}

TEST_F(McpBinding, AProgramThatIsNoServerIsNamed) {
  bind_tool("mcp: ['true']");
  EXPECT_THAT(call("t"), fails_with("the server exited with code 0"));
  bind_tool("mcp: [sort], timeout_seconds: 0.05");
  EXPECT_THAT(call("t"), fails_with("did not open a session"));
}

TEST_F(McpBinding, TheServersOwnRequestsAreAnswered) {
  bind_tool(server());
  EXPECT_THAT(call("t", {{"do", "ask"}, {"method", "ping"}}), answers(HasSubstr(R"("result": {})")));
  EXPECT_THAT(call("t", {{"do", "ask"}, {"method", "roots/list"}}), answers(HasSubstr("-32601")));
}

TEST_F(McpBinding, EveryKindOfReplyIsRead) {
  bind_tool(server() + ", max_output_bytes: 12");
  EXPECT_THAT(replied(R"({"result": {"content": [], "structuredContent": {"n": 1}}})"),
              answers(R"({"n": 1})"));
  EXPECT_THAT(replied(R"({"result": {"content": [{"type": "resource", "resource": {"text": "page"}}]}})"),
              answers("page"));
  EXPECT_THAT(replied(R"({"result": {"content": [{"type": "text", "text": "thirteen long"}]}})"),
              fails_with("max_output_bytes (12)"));
  EXPECT_THAT(replied(R"({"result": {"resultType": "input_required"}})"), fails_with("input_required"));
  EXPECT_THAT(replied(R"({"error": {"code": -32602, "message": "no"}})"), fails_with("MCP error -32602: no"));
}

}  // namespace
}  // namespace mkfan
