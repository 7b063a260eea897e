#include "workers/http/client.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <future>
#include <latch>
#include <set>

#include "base/os/descriptor.hpp"
#include "tests/support/certificate.hpp"
#include "tests/support/http_server.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr std::chrono::milliseconds patience = 120s;

std::future<http_reply> post(http_client& client, http_request request) {
  const auto reply = std::make_shared<std::promise<http_reply>>();
  request.done = [reply](const http_reply& got) { reply->set_value(got); };
  client.post(std::move(request));
  return reply->get_future();
}

http_reply fetch(http_client& client, std::string body = "{}") {
  return post(client, {.body = std::move(body), .deadline = patience}).get();
}

void echo(const httplib::Request& request, httplib::Response& response) {
  response.body = request.body;
}

/// No reply is given before all `count` requests have arrived.
void expect_all_in_flight_at_once(int count, const std::string& certificate) {
  std::latch arrived{count};
  const http_server server{[&](const auto& request, auto& response) {
                             arrived.arrive_and_wait();
                             echo(request, response);
                           },
                           {.threads = static_cast<std::size_t>(count), .certificate = certificate}};
  http_client client{{.url = server.url(), .ca_file = certificate.empty() ? "" : certificate + ".pem"}};
  std::vector<std::future<http_reply>> replies(count);
  for (int i = 0; i < count; ++i) {
    replies[i] = post(client, {.body = std::to_string(i), .deadline = patience});
  }
  for (int i = 0; i < count; ++i) {
    EXPECT_EQ(replies[i].get().body, std::to_string(i));
  }
}

TEST(HttpClient, CarriesHeadersBothWays) {
  const http_server server{[](const auto&, auto& response) {
    response.status = 429;
    response.set_header("Retry-After-Ms", "250");
    response.set_header("Retry-After", "Soon");
  }};
  http_client client{{.url = server.url() + "/v1/chat?version=2", .headers = {"X-Always: a"}}};
  const http_reply reply = post(client, {.deadline = patience, .headers = {"X-Once: b"}}).get();
  EXPECT_EQ(reply.failure, http_failure::none);
  EXPECT_EQ(reply.status, 429);
  EXPECT_EQ(reply.header("retry-after"), "Soon");
  EXPECT_EQ(reply.header("retry"), "");

  fetch(client);
  const auto seen = server.requests();
  EXPECT_EQ(seen.at(0).target, "/v1/chat?version=2");
  EXPECT_EQ(seen.at(0).get_header_value("Content-Type"), "application/json");
  EXPECT_EQ(seen.at(0).get_header_value("X-Once"), "b");
  EXPECT_EQ(seen.at(1).get_header_value("X-Always"), "a");
  EXPECT_FALSE(seen.at(1).has_header("X-Once"));
}

TEST(HttpClient, KeepsItsConnectionForBodiesOfAnySize) {
  const http_server server{echo};
  http_client client{{.url = server.url()}};
  for (const std::size_t size : {1, 3'000'000, 0, 20'000, 1}) {
    const std::string body(size, 'x');
    EXPECT_TRUE(fetch(client, body).body == body) << size;
  }
  std::set<int> port_set;
  for (const httplib::Request& request : server.requests()) {
    port_set.insert(request.remote_port);
  }
  EXPECT_EQ(port_set.size(), 1);
}

TEST(HttpClient, HoldsMoreRequestsInFlightThanOneShard) {
  expect_all_in_flight_at_once(300, "");
}

TEST(HttpClient, OpensManyTlsConnectionsToAServerWithoutHttp2) {
  const scratch_folder folder;
  make_certificate(folder, "server", "IP:127.0.0.1");
  expect_all_in_flight_at_once(20, folder / "server");
}

TEST(HttpClient, SendsNothingToAServerItCannotVerify) {
  const scratch_folder folder;
  make_certificate(folder, "server", "DNS:elsewhere.test");
  make_certificate(folder, "other", "IP:127.0.0.1");
  const http_server server{echo, {.certificate = folder / "server"}};
  for (const std::string& authority :
       {std::string{}, folder / "other.pem", folder / "server.pem", folder / "missing.pem"}) {
    http_client client{{.url = server.url(), .ca_file = authority}};
    EXPECT_EQ(fetch(client).failure, http_failure::misconfigured) << authority;
  }
  EXPECT_TRUE(server.requests().empty());
}

TEST(HttpClient, TheDeadlineEndsAReplyThatKeepsTrickling) {
  const http_server server{[](const auto&, auto& response) {
    response.set_chunked_content_provider("application/json", [](std::size_t, httplib::DataSink& sink) {
      std::this_thread::sleep_for(5ms);
      return sink.write("\n", 1);
    });
  }};
  http_client client{{.url = server.url()}};
  const http_reply reply = post(client, {.deadline = 500ms}).get();
  EXPECT_EQ(reply.failure, http_failure::deadline);
  EXPECT_EQ(reply.cause, "no reply within 0.5 s");
}

TEST(HttpClient, RefusesAReplyPastTheLimitAndGoesOn) {
  const http_server server{echo};
  http_client client{{.url = server.url(), .max_reply_bytes = 1000}};
  const http_reply reply = fetch(client, std::string(1001, 'x'));
  EXPECT_EQ(reply.failure, http_failure::too_large);
  EXPECT_THAT(reply.cause, HasSubstr("1000 bytes"));
  EXPECT_EQ(fetch(client, std::string(1000, 'x')).body.size(), 1000);
}

TEST(HttpClient, AReplyCutShortIsLost) {
  const http_server server{[](const auto&, auto& response) {
    response.set_content_provider(100, "application/json", [](std::size_t, std::size_t, auto& sink) {
      sink.write("{", 1);
      return false;
    });
  }};
  http_client client{{.url = server.url()}};
  EXPECT_EQ(fetch(client).failure, http_failure::lost);
}

TEST(HttpClient, DoesNotFollowARedirect) {
  const http_server server{[](const auto&, auto& response) { response.set_redirect("/moved", 307); }};
  http_client client{{.url = server.url()}};
  EXPECT_EQ(fetch(client).status, 307);
  EXPECT_EQ(server.requests().size(), 1);
}

/// A port of this test's own, for what a proper server would not do. It refuses connections until `listen`.
struct raw_port {
  raw_port() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    EXPECT_EQ(bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
    getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
    url = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  }

  void listen() const { ::listen(socket.get(), 8); }
  [[nodiscard]] descriptor accept() const { return descriptor{::accept(socket.get(), nullptr, nullptr)}; }

  descriptor socket{::socket(AF_INET, SOCK_STREAM, 0)};
  std::string url;
};

/// Up to the end of a body of `{}`, or of the connection.
std::string read_request(const descriptor& connection) {
  std::string request;
  for (char byte = 0; !request.ends_with("{}") && read(connection.get(), &byte, 1) == 1;) {
    request += byte;
  }
  return request;
}

descriptor serve_one_request(const raw_port& port, http_client& client) {
  auto reply = post(client, {.body = "{}", .deadline = patience});
  descriptor connection = port.accept();
  read_request(connection);
  constexpr std::string_view empty_reply = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
  EXPECT_EQ(write(connection.get(), empty_reply.data(), empty_reply.size()), std::ssize(empty_reply));
  EXPECT_EQ(reply.get().status, 200);
  return connection;
}

TEST(HttpClient, ARefusedConnectionIsUnreachable) {
  const raw_port port;
  http_client client{{.url = port.url}};
  const http_reply reply = fetch(client);
  EXPECT_EQ(reply.failure, http_failure::unreachable);
  EXPECT_THAT(reply.cause, HasSubstr("127.0.0.1"));
}

TEST(HttpClient, NeverSendsARequestTwice) {
  const raw_port port;
  port.listen();
  http_client client{{.url = port.url}};
  descriptor connection = serve_one_request(port, client);
  auto reply = post(client, {.body = "{}", .deadline = patience});
  read_request(connection);
  connection.close();
  const http_reply lost = reply.get();
  EXPECT_EQ(lost.failure, http_failure::lost);
  EXPECT_EQ(lost.status, 0);
}

TEST(HttpClient, ReplacesAConnectionThatWasClosedWhileIdle) {
  const raw_port port;
  port.listen();
  http_client client{{.url = port.url}};
  serve_one_request(port, client).close();
  EXPECT_TRUE(serve_one_request(port, client));
}

TEST(HttpClient, DestructionHangsUpAndCallsNoHandler) {
  const raw_port port;
  port.listen();
  auto client = std::make_unique<http_client>(http_endpoint{.url = port.url});
  auto reply = post(*client, {.body = "{}", .deadline = patience});
  const descriptor connection = port.accept();
  read_request(connection);
  client.reset();
  EXPECT_EQ(read_request(connection), "");
  EXPECT_THROW(reply.get(), std::future_error);
}

TEST(HttpClient, AHandlerMayDestroyTheClient) {
  const http_server server{echo};
  auto client = std::make_unique<http_client>(http_endpoint{.url = server.url()});
  std::latch posted{1};
  std::promise<std::string> body;
  client->post({.body = "last", .deadline = patience, .done = [&](const http_reply& reply) {
                  posted.wait();
                  client.reset();
                  body.set_value(reply.body);
                }});
  posted.count_down();
  EXPECT_EQ(body.get_future().get(), "last");
}

TEST(HttpClient, ExplainsALackOfDescriptors) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "UBSan needs descriptors of its own";
#endif
  const raw_port port;
  http_client client{{.url = port.url}};
  fetch(client);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const rlimit none{0, files.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  const http_reply reply = fetch(client);
  setrlimit(RLIMIT_NOFILE, &files);
  EXPECT_EQ(reply.failure, http_failure::unreachable);
  EXPECT_THAT(reply.cause, HasSubstr("ulimit -n"));
}

}  // namespace
}  // namespace mkfan
