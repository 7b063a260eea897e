#include <httplib.h>

#include <thread>

#include "tests/workers/tools/fixture.hpp"

namespace mkfan {
namespace {

/// An endpoint on loopback that keeps the last request and answers as the test says.
class endpoint_fixture : public tools_fixture {
protected:
  void SetUp() override {
    tools_fixture::SetUp();
    server_.Post("/call", [this](const httplib::Request& request, httplib::Response& response) {
      const std::lock_guard lock{mutex_};
      last_ = request;
      response.status = status_;
      response.set_header("Retry-After", "7");
      response.set_header("Location", url);
      response.set_content(body_, "text/plain");
    });
    server_.set_keep_alive_max_count(1);
    url = fmt::format("http://127.0.0.1:{}/call", server_.bind_to_any_port("127.0.0.1"));
    thread_ = std::thread{[this] { server_.listen_after_bind(); }};
    while (!server_.is_running()) {
      std::this_thread::yield();
    }
  }

  void TearDown() override {
    tools_fixture::TearDown();
    stop_server();
  }

  void stop_server() {
    if (thread_.joinable()) {
      server_.stop();
      thread_.join();
    }
  }

  void reply(int status, std::string body) {
    const std::lock_guard lock{mutex_};
    status_ = status;
    body_ = std::move(body);
  }

  httplib::Request last_request() {
    const std::lock_guard lock{mutex_};
    return last_;
  }

  /// Holds up every reply until it is dropped.
  std::unique_lock<std::mutex> stall() { return std::unique_lock{mutex_}; }

  [[nodiscard]] std::string http() const { return "http: '" + url + "'"; }

  std::string url;

private:
  httplib::Server server_;
  std::thread thread_;
  std::mutex mutex_;
  int status_ = 200;
  std::string body_;
  httplib::Request last_;
};

using HttpBinding = endpoint_fixture;

TEST_F(HttpBinding, PostsTheInputWithItsTokenAndKey) {
  project.write(".env", "MAIL_TOKEN=token-of-the-mail-service\n");
  bind_tool(http() + ", token_env: MAIL_TOKEN");
  reply(201, "queued");
  EXPECT_THAT(call("t", {{"to", "é"}}, "run/1"), answers("queued"));
  EXPECT_EQ(last_request().body, R"({"to": "é"})");
  EXPECT_EQ(last_request().get_header_value("Authorization"), "Bearer token-of-the-mail-service");
  EXPECT_NE(last_request().get_header_value("Idempotency-Key"), "");

  bind_tool(http() + ", token_env: MAIL_TOKEN, token_header: X-Api-Key");
  reply(401, "token-of-the-mail-service has expired");
  EXPECT_THAT(call("t"), testing::AllOf(fails_with("HTTP 401"), Not(fails_with("token-of"))));
  EXPECT_EQ(last_request().get_header_value("X-Api-Key"), "token-of-the-mail-service");
}

TEST_F(HttpBinding, AMissingTokenSendsNothing) {
  bind_tool(http() + ", token_env: MAIL_TOKEN");
  EXPECT_THAT(call("t"), fails_with("MAIL_TOKEN is not set"));
  EXPECT_EQ(last_request().method, "");
}

TEST_F(HttpBinding, AServerErrorIsRetriedOnlyWhereThatIsSafe) {
  reply(503, "busy");
  bind_tool(http());
  EXPECT_THAT(call("t"), fails_with("HTTP 503: busy; it may have taken effect"));
  for (const char* promise : {", idempotent: true", ", effect: read"}) {
    bind_tool(http() + promise);
    EXPECT_THAT(call("t"), may_be_retried_after("HTTP 503"));
  }
}

TEST_F(HttpBinding, ACallThatNeverBeganIsAlwaysRetried) {
  bind_tool(http());
  reply(429, "");
  const call_result limited = call("t");
  EXPECT_THAT(limited, may_be_retried_after("HTTP 429"));
  EXPECT_EQ(limited.retry_after, std::chrono::seconds{7});
  stop_server();
  EXPECT_THAT(call("t"), may_be_retried_after("tool 't'"));
}

TEST_F(HttpBinding, ARedirectIsNotFollowed) {
  bind_tool(http());
  reply(307, "");
  EXPECT_THAT(call("t"), fails_with("HTTP 307"));
}

TEST_F(HttpBinding, SizeAndTimeAreBounded) {
  bind_tool(http() + ", max_output_bytes: 10");
  reply(200, "eleven long");
  EXPECT_THAT(call("t"), fails_with("max_output_bytes (10)"));
  EXPECT_THAT(call("t", {{"text", std::string(17U << 20, 'x')}}), fails_with("the input is larger"));

  bind_tool(http() + ", timeout_seconds: 0.2");
  const auto stalled = stall();
  EXPECT_THAT(call("t"), fails_with("no answer within timeout_seconds"));
}

TEST_F(HttpBinding, AHookMustAnswerTrueOrFalse) {
  bind_hook(http());
  reply(200, "True\n");
  EXPECT_THAT(ask("h"), answers("true"));
  reply(200, "false");
  EXPECT_THAT(ask("h"), answers("false"));
  reply(200, "<html>");
  EXPECT_THAT(ask("h"), fails_with("answered '<html>', not true or false"));
}

class Search : public endpoint_fixture {
protected:
  void SetUp() override {
    endpoint_fixture::SetUp();
    project.write(".env", "TAVILY_API_KEY=key-of-the-search-service\n");
    configure("tools: {search: {url: '" + url + "'}}");
  }
};

TEST_F(Search, SendsTheQueryAndKeepsAFewShortFields) {
  reply(200, R"({"results": [{"title": "T", "url": "https://example.org", "content": "C", "score": 1}]})");
  const value seen = observe("search", {{"query", " tides "}, {"max_results", 99}, {"topic", "News"}});
  EXPECT_EQ(to_json(seen["results"]), R"([{"title": "T", "url": "https://example.org", "snippet": "C"}])");
  EXPECT_FALSE(seen["stub"].truthy());
  EXPECT_EQ(last_request().body, R"({"query": "tides", "max_results": 10, "topic": "news"})");
  EXPECT_EQ(last_request().get_header_value("Authorization"), "Bearer key-of-the-search-service");
}

TEST_F(Search, AFailureIsAnObservationWithoutTheKey) {
  reply(503, "key-of-the-search-service is busy");
  const value busy = observe("search", {{"query", "tides"}});
  EXPECT_THAT(busy["error"].text(), testing::AllOf(HasSubstr("HTTP 503"), Not(HasSubstr("key-of"))));
  EXPECT_TRUE(busy["retryable"].truthy());
  reply(200, "<html>");
  EXPECT_THAT(observe("search", {{"query", "tides"}})["error"].text(), HasSubstr("no list of results"));
  EXPECT_THAT(observe("search")["error"].text(), HasSubstr("the query is empty"));
}

}  // namespace
}  // namespace mkfan
