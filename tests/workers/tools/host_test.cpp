#include "frontends/wording/wording.hpp"
#include "tests/workers/tools/fixture.hpp"

namespace mkfan {
namespace {

using ToolHost = tools_fixture;

TEST_F(ToolHost, UnboundToolsSaySoAndClaimNothing) {
  configure("");
  for (const auto& [name, claim] :
       {std::pair{"search", "results"}, {"search_kb", "facts"}, {"send_reply", "sent"}}) {
    const value seen = observe(name, {{"query", "tides"}, {"body", "Hello"}});
    EXPECT_TRUE(seen["stub"].truthy()) << name;
    EXPECT_THAT(seen["error"].text(), HasSubstr("is not bound"));
    EXPECT_FALSE(seen[claim].is_null() || seen[claim].truthy()) << name;
  }
}

TEST_F(ToolHost, BuiltInHooksNeedNoBinding) {
  configure("");
  EXPECT_THAT(ask("eq:tier:gold", {{"tier", "gold"}}), answers("true"));
  EXPECT_THAT(ask("amount_le_100", {{"amount", 101}}), answers("false"));
  EXPECT_TRUE(tools->hook("neq:a:b").has_value());
}

TEST_F(ToolHost, AnUnknownNameFailsWithTheNearest) {
  configure("");
  EXPECT_FALSE(tools->tool("red_file").has_value());
  EXPECT_THAT(call("red_file"), fails_with("did you mean 'read_file'?"));
  EXPECT_THAT(ask("in_policy"), fails_with("unknown hook 'in_policy'"));
}

TEST_F(ToolHost, ABoundToolIsEffectfulUnlessDeclaredOtherwise) {
  configure(R"(
bindings:
  tools:
    search_kb: {command: [echo, bound]}
    geocode: {command: [cat], effect: read}
    mail: {command: [cat], idempotent: true}
)");
  const auto promises = [&](const char* name) {
    const tool_traits traits = tools->tool(name).value_or(tool_traits{});
    return std::pair{traits.read_only, traits.idempotent};
  };
  EXPECT_EQ(promises("search_kb"), std::pair(false, false));
  EXPECT_EQ(promises("geocode"), std::pair(true, true));
  EXPECT_EQ(promises("mail"), std::pair(false, true));
  EXPECT_EQ(promises("read_file"), std::pair(true, true));
  EXPECT_EQ(promises("write_file"), std::pair(false, false));
  EXPECT_THAT(call("search_kb"), answers("bound"));
}

TEST_F(ToolHost, AMistakeInABindingHasAPlaceAndARemedyAndShowsNoSecret) {
  for (const auto& [fields, cause] : std::map<std::string, std::string>{
           {"", "exactly one of"},
           {"command: [a], mcp: [b]", "exactly one of"},
           {"command: ./geocode --fast", "must be a list"},
           {"command: [a], efect: read", "effect"},
           {"command: [a], timeout_seconds: 30s", "or a unit"},
           {"command: [a], concurrency: 0", "concurrency"},
           {"command: [a], concurrency: 5000", "1024 at most"},
           {"command: [a], env: [OPENAI_API_KEY]", "not passed on"},
           {"command: [a], env: [TOKEN=pasted-secret]", "name of a variable"},
           {"http: 'ftp://user:pasted-secret@127.0.0.1'", "not a web address"},
           {"http: 'http://127.0.0.1', token_header: X-Key", "beside 'token_env'"},
       }) {
    try {
      bind_tool(fields);
      ADD_FAILURE() << "accepted: " << fields;
    } catch (const input_error& error) {
      const diagnostic& first = error.findings().front();
      EXPECT_EQ(first.where.line, 2U) << fields;
      EXPECT_FALSE(first.remedy.empty()) << fields;
      EXPECT_THAT(to_string(first, command_line_wording) + first.excerpt,
                  testing::AllOf(HasSubstr(cause), Not(HasSubstr("pasted"))));
    }
  }
}

TEST_F(ToolHost, AHandlerMayDropTheLastReference) {
  configure("");
  std::promise<void> started;
  const auto dropped = std::make_shared<std::promise<std::string>>();
  tools->start(tool_call{"calc", value_map{{"expr", "1 + 1"}}}, chunks,
               [this, dropped, ready = started.get_future().share()](const call_result& result) {
                 ready.wait();
                 tools.reset();
                 dropped->set_value(result.text);
               });
  started.set_value();
  EXPECT_EQ(dropped->get_future().get(), "2");
}

}  // namespace
}  // namespace mkfan
