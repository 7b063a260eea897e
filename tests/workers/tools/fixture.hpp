#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <future>

#include "tests/support/scratch_folder.hpp"
#include "tests/support/values.hpp"
#include "workers/config/config.hpp"
#include "workers/tools/tools.hpp"

namespace mkfan {

using testing::HasSubstr;
using testing::Not;

/// A project folder, and the tools of a process that was started in it.
class tools_fixture : public testing::Test {
protected:
  void SetUp() override {
    set_variable("MKLANG_CONFIG_DIR", project / "no-user-config");
    set_variable("TAVILY_API_KEY", "");
  }

  void TearDown() override {
    tools.reset();
    for (const std::string& name : variables_) {
      unsetenv(name.c_str());
    }
  }

  /// In this process's environment, until the test ends.
  void set_variable(const std::string& name, const std::string& content) {
    setenv(variables_.emplace_back(name).c_str(), content.c_str(), 1);
  }

  void configure(const std::string& yaml, const tool_grants& grants = {}) {
    const std::string file = project.write("config/runtime.yaml", "active: sim\n" + yaml);
    tools = make_tool_backend(load_config(project.path(), file), grants);
  }

  /// Binds the tool "t" and the hook "h". `fields` are the inside of a YAML flow map.
  void bind_tool(const std::string& fields) { configure("bindings: {tools: {t: {" + fields + "}}}"); }
  void bind_hook(const std::string& fields) { configure("bindings: {hooks: {h: {" + fields + "}}}"); }

  template <class Call>
  std::future<call_result> start(const Call& request) {
    const auto promise = std::make_shared<std::promise<call_result>>();
    tools->start(request, chunks, [promise](call_result result) { promise->set_value(std::move(result)); });
    return promise->get_future();
  }

  call_result call(const std::string& name, value_map input = {}, const std::string& key = {}) {
    return start(tool_call{name, std::move(input), key}).get();
  }

  call_result ask(const std::string& hook, value_map context = {}, value output = {}) {
    return start(hook_call{hook, std::move(context), std::move(output)}).get();
  }

  /// What a tool that answers in JSON said.
  value observe(const std::string& name, value_map input = {}) {
    const call_result result = call(name, std::move(input));
    EXPECT_EQ(result.status, call_status::ok) << result.text;
    return parse_json(result.text).value_or(value{});
  }

  scratch_folder project;
  std::shared_ptr<memory_chunks> chunks = std::make_shared<memory_chunks>();
  std::shared_ptr<tool_host> tools;

private:
  std::vector<std::string> variables_;
};

inline testing::Matcher<call_result> ends_as(call_status status, const testing::Matcher<std::string>& text) {
  return testing::AllOf(testing::Field("status", &call_result::status, status),
                        testing::Field("text", &call_result::text, text));
}
inline auto answers(const testing::Matcher<std::string>& text) {
  return ends_as(call_status::ok, text);
}
inline auto fails_with(const std::string& cause) {
  return ends_as(call_status::failed, HasSubstr(cause));
}
inline auto may_be_retried_after(const std::string& cause) {
  return ends_as(call_status::transient, HasSubstr(cause));
}

inline std::ostream& operator<<(std::ostream& out, const call_result& result) {
  return out << "status " << static_cast<int>(result.status) << ": " << result.text.substr(0, 500);
}

}  // namespace mkfan
