#include "tests/workers/providers/helpers.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

constexpr wall_time ten_past_epoch{10s};

std::string window_text(const char* headers, const char* unit) {
  const auto window = read_rate_window({.headers = headers}, unit, ten_past_epoch);
  return window ? to_json(value_list{window->limit, window->remaining, window->reset.count()}) : "none";
}

TEST(RateHeaders, AWaitHasAnyUnits) {
  EXPECT_EQ(parse_wait("6m0s"), 6min);
  EXPECT_EQ(parse_wait("1h2m3.5s"), 1h + 2min + 3500ms);
  EXPECT_EQ(parse_wait("250ms"), 250ms);
  EXPECT_EQ(parse_wait("0.5"), 500ms);
  EXPECT_EQ(parse_wait("99999999999999999999999"), 24h);
  for (const char* text : {"", "-1", "soon", "nan", "inf", "1e9", "3 days"}) {
    EXPECT_EQ(parse_wait(text), std::nullopt) << text;
  }
}

TEST(RateHeaders, TheMostPreciseRetryHintWins) {
  const auto wait = [](const char* headers) {
    return read_retry_after({.headers = headers}, ten_past_epoch);
  };
  EXPECT_EQ(wait("retry-after: 3\r\nretry-after-ms: 2500.4\r\n"), 2500ms);
  EXPECT_EQ(wait("retry-after-ms: soon\r\nretry-after: 3\r\n"), 3s);
  EXPECT_EQ(wait("retry-after: Thu, 01 Jan 1970 00:01:00 GMT\r\n"), 50s);
  EXPECT_EQ(wait("retry-after: Thu, 01 Jan 1970 00:00:01 GMT\r\n"), 0s);
  EXPECT_EQ(wait("date: Thu, 01 Jan 1970 00:01:00 GMT\r\n"), std::nullopt);
}

TEST(RateHeaders, OpenAiGivesADuration) {
  const char* headers =
      "x-ratelimit-limit-requests: 500\r\nx-ratelimit-remaining-requests: 499\r\n"
      "x-ratelimit-reset-requests: 120ms\r\nx-ratelimit-limit-tokens: -1\r\nx-ratelimit-remaining-tokens: "
      "-1\r\n";
  EXPECT_EQ(window_text(headers, "requests"), "[500, 499, 120]");
  EXPECT_EQ(window_text(headers, "tokens"), "none");
}

TEST(RateHeaders, AnthropicGivesAnInstant) {
  const char* headers =
      "anthropic-ratelimit-tokens-limit: 9000\r\nanthropic-ratelimit-tokens-remaining: 0\r\n"
      "anthropic-ratelimit-tokens-reset: 1970-01-01T00:00:12Z\r\n";
  EXPECT_EQ(window_text(headers, "tokens"), "[9000, 0, 2000]");
  EXPECT_EQ(window_text(headers, "requests"), "none");
}

}  // namespace
}  // namespace mkfan
