#include "workers/http/blocking.hpp"

#include <gmock/gmock.h>

#include <future>

#include "tests/support/http_server.hpp"

namespace mkfan {
namespace {

constexpr std::chrono::minutes long_stall{2};

TEST(BlockingRequest, SendsAndSavesFilesPastTheLimitOfAReply) {
  const http_server server{[](const auto& request, auto& response) { response.body = request.body; }};
  const std::string content(3'000'000, 'x');
  temporary_file sent;
  temporary_file saved;
  sent.append(content);
  const http_reply reply = perform({.url = server.url(), .max_reply_bytes = 100},
                                   {.method = "POST", .file = &sent, .save_to = &saved}, long_stall);
  EXPECT_EQ(reply.failure, http_failure::none);
  EXPECT_EQ(reply.body, "");
  saved.from(0);
  EXPECT_TRUE(saved.read_line() == content);
}

TEST(BlockingRequest, FollowsNoRedirectAndSavesNoComplaint) {
  const http_server server{[](const auto&, auto& response) {
    response.set_redirect("/elsewhere");
    response.body = "moved";
  }};
  temporary_file saved;
  const http_reply reply = perform({.url = server.url()}, {.save_to = &saved}, long_stall);
  EXPECT_EQ(reply.body, "moved");
  EXPECT_EQ(saved.seek_end(), 0);
  ASSERT_EQ(server.requests().size(), 1);
  EXPECT_FALSE(server.requests()[0].has_header("Content-Type"));
}

TEST(BlockingRequest, GivesUpOnAStall) {
  std::promise<void> over;
  const http_server server{[&](const auto&, auto&) { over.get_future().wait(); }};
  EXPECT_EQ(perform({.url = server.url()}, {}, std::chrono::seconds{1}).failure, http_failure::deadline);
  over.set_value();
}

TEST(Origin, IsTheSchemeTheHostAndThePort) {
  EXPECT_TRUE(is_same_origin("https://Models.test:443/a", "https://models.test/v1?q"));
  for (const char* other :
       {"http://models.test:443", "https://models.test:8443", "https://models.test@b.test", ""}) {
    EXPECT_FALSE(is_same_origin(other, "https://models.test")) << other;
  }
}

}  // namespace
}  // namespace mkfan
