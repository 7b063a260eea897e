#include "workers/http/redaction.hpp"

#include <gmock/gmock.h>

#include "workers/http/message.hpp"

namespace mkfan {
namespace {

TEST(Redaction, HidesEveryCopyOfAKey) {
  std::string text = "sk-0123456789abcdef, twice: sk-0123456789abcdef";
  scrub_key(text, "sk-0123456789abcdef");
  EXPECT_EQ(text, "[key], twice: [key]");
}

TEST(Redaction, APlaceholderKeyStaysInAnAnswerButNotInACause) {
  std::string text = "ollama is a server";
  scrub_key(text, "ollama");
  EXPECT_EQ(text, "ollama is a server");
  EXPECT_EQ(one_line_cause(text, "ollama"), "[key] is a server");
}

TEST(Redaction, ACauseIsOneLineOfValidText) {
  EXPECT_EQ(one_line_cause("\n<b>Bad\r\n\tGateway\x1b</b>\xFF\n"), "<b>Bad Gateway </b>\uFFFD");
}

TEST(Redaction, CuttingACauseLeavesNoPartOfAKey) {
  const std::string key = "sk-0123456789abcdef";
  const std::string start(390, 'x');
  EXPECT_EQ(one_line_cause(start + key + " and much more", key), start + "[key] and …");
}

TEST(Url, OnlyHttpHasAHost) {
  EXPECT_EQ(host_of("HTTPS://API.Example.test:8443/v1"), "api.example.test");
  for (const char* url : {"", "localhost:8000/v1", "ftp://example.test", "http://", "http://a b/"}) {
    EXPECT_EQ(host_of(url), "") << url;
  }
}

TEST(Url, IsPrintedWithoutItsSecrets) {
  EXPECT_EQ(public_url("https://ada:pw@example.test:8443/Team/v1?key=k"),
            "https://example.test:8443/Team/v1");
  EXPECT_EQ(public_url("not a URL"), "");
}

}  // namespace
}  // namespace mkfan
