#include "tests/support/http_server.hpp"
#include "tests/workers/providers/helpers.hpp"

namespace mkfan {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

/// A model that refuses the first of `fields` that a request has.
httplib::Server::Handler model_that_refuses(std::vector<std::string> fields) {
  return [fields = std::move(fields)](const httplib::Request& request, httplib::Response& response) {
    response.body = R"({"choices": [{"message": {"content": "yes"}}]})";
    response.set_header("X-RateLimit-Limit-Requests", "60");
    response.set_header("X-RateLimit-Remaining-Requests", "59");
    const value body = json(request.body);
    const auto refused =
        std::ranges::find_if(fields, [&](const auto& name) { return !body[name].is_null(); });
    if (refused != fields.end()) {
      response.status = 400;
      response.body = R"({"error": {"code": "unsupported_parameter", "param": ")" + *refused + "\"}}";
    }
  };
}

TEST(RemoteBackend, MakesOneAuthorisedRequest) {
  const http_server server{model_that_refuses({})};
  const auto backend = make_model_backend(provider_at(server.url() + "/v1"), std::string{test_key});
  const call_result result = attempt(*backend, produce_call);
  EXPECT_EQ(result.text, "yes");
  EXPECT_EQ(result.model, "m");
  EXPECT_EQ(result.http_status, 200);
  EXPECT_EQ(result.requests.value_or(rate_window{}).remaining, 59);
  ASSERT_EQ(server.requests().size(), 1);
  EXPECT_EQ(server.requests()[0].path, "/v1/chat/completions");
  EXPECT_EQ(server.requests()[0].get_header_value("Authorization"), "Bearer " + std::string{test_key});
}

TEST(RemoteBackend, RemembersWhatEachModelRefused) {
  const http_server server{model_that_refuses({"max_tokens", "temperature"})};
  provider_config provider = provider_at(server.url());
  provider.judge = "another";
  const auto backend = make_model_backend(provider, "");
  for (const call_status status :
       {call_status::adjusted, call_status::adjusted, call_status::ok, call_status::ok}) {
    EXPECT_EQ(attempt(*backend, produce_call).status, status);
  }
  EXPECT_EQ(json(server.requests().back().body)["max_completion_tokens"], value{4096});
  EXPECT_EQ(attempt(*backend, judge_call).status, call_status::adjusted);
}

TEST(RemoteBackend, NeverCallsWithoutACap) {
  const http_server server{model_that_refuses({"max_tokens", "max_completion_tokens"})};
  const auto backend = make_model_backend(provider_at(server.url()), "");
  EXPECT_EQ(attempt(*backend, produce_call).status, call_status::adjusted);
  const call_result result = attempt(*backend, produce_call);
  EXPECT_EQ(result.status, call_status::fatal);
  EXPECT_THAT(result.text, HasSubstr("no output cap"));
}

TEST(RemoteBackend, SaysWhatToCheckInTheConfig) {
  const http_server server{[](const auto& request, auto& response) {
    response.status = request.path.starts_with("/v1") ? 401 : 404;
  }};
  EXPECT_THAT(attempt(*make_model_backend(provider_at(server.url() + "/v1"), "wrong"), produce_call).text,
              EndsWith("check the key in TEST_KEY"));
  EXPECT_THAT(attempt(*make_model_backend(provider_at(server.url() + "?token=t"), ""), produce_call).text,
              EndsWith("'m' and the address " + server.url() + "/chat/completions"));
}

}  // namespace
}  // namespace mkfan
