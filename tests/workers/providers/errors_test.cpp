#include "base/files/files.hpp"
#include "runtime/yaml/yaml.hpp"
#include "tests/workers/providers/helpers.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

void expect_class(std::string_view name, call_status expected) {
  const std::string path = MKFAN_SOURCE_DIR "/tests/workers/providers/errors.yaml";
  const value cases = parse_yaml(read_document(path), path).root[name];
  const sent_request sent{
      json(R"({"max_tokens": 1, "temperature": 1, "top_p": 1, "thinking": 1, "output_config": 1})")
          .entries()};
  ASSERT_FALSE(cases.items().empty());
  for (const value& each : cases.items()) {
    SCOPED_TRACE(to_json(each));
    const http_reply reply{.status = static_cast<int>(each["status"].integer_or(0)),
                           .headers = each["headers"].text(),
                           .body = each["body"].if_string() ? each["body"].text() : to_json(each["body"])};
    for (const auto& api : {openai_api(), anthropic_api(), ollama_api()}) {
      const exchange_result exchange = read_exchange(*api, sent, reply, "", {});
      const call_result& result = exchange.result;
      EXPECT_EQ(result.status, expected) << result.text;
      EXPECT_EQ(result.http_status, reply.status);
      EXPECT_EQ(result.usage.total(), 0);
      EXPECT_EQ(result.retry_after.value_or(0ms).count(), each["wait_ms"].integer_or(0));
      EXPECT_THAT(result.text, testing::HasSubstr(each["says"].text()));
      EXPECT_EQ(exchange.refused_field, each["field"].text());
      EXPECT_EQ(result.too_long, name == "too_long");
      EXPECT_EQ(result.text.ends_with("set a lower max_tokens under params.balanced"), each["cap"].truthy());
    }
  }
}

TEST(ErrorClass, Fatal) {
  expect_class("fatal", call_status::fatal);
}

TEST(ErrorClass, Throttled) {
  expect_class("throttled", call_status::throttled);
}

TEST(ErrorClass, Transient) {
  expect_class("transient", call_status::transient);
}

TEST(ErrorClass, Failed) {
  expect_class("failed", call_status::failed);
}

TEST(ErrorClass, TooLong) {
  expect_class("too_long", call_status::failed);
}

TEST(ErrorClass, Refused) {
  expect_class("refused", call_status::refused);
}

TEST(ErrorClass, Adjusted) {
  expect_class("adjusted", call_status::adjusted);
}

TEST(ErrorClass, OfAnExchangeThatBrokeDown) {
  for (const auto& [failure, status] : {std::pair{http_failure::unreachable, call_status::transient},
                                        std::pair{http_failure::lost, call_status::transient},
                                        std::pair{http_failure::deadline, call_status::transient},
                                        std::pair{http_failure::too_large, call_status::failed},
                                        std::pair{http_failure::misconfigured, call_status::fatal}}) {
    const call_result result = result_of(*openai_api(), {.failure = failure, .cause = "why"});
    EXPECT_EQ(result.status, status);
    EXPECT_EQ(result.text, "why");
  }
}

}  // namespace
}  // namespace mkfan
