// The one file that includes cpp-httplib.
#include "frontends/http/http_server.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <httplib.h>
#include <spdlog/spdlog.h>

#include <charconv>
#include <future>

#include "base/diagnostic.hpp"
#include "base/os/thread_pool.hpp"
#include "base/text.hpp"

namespace mkfan::serving {
namespace {

constexpr std::chrono::seconds time_to_speak{2};

/// The library's own pool starts all its threads and uses each in turn, and each keeps megabytes of heap.
class request_pool : public httplib::TaskQueue {
public:
  explicit request_pool(std::size_t threads) : pool_{"http-server", threads} { pool_.start(); }

  void enqueue(std::function<void()> serve) override {
    pool_.post([serve = std::move(serve)](const std::stop_token& /*stop*/) { serve(); });
  }
  void shutdown() override { pool_.finish(); }

private:
  thread_pool pool_;
};

std::string address_text(const listen_address& address) {
  const bool is_ipv6 = address.host.find(':') != std::string::npos;
  return fmt::format("{}:{}", is_ipv6 ? "[" + address.host + "]" : address.host, address.port);
}

std::string field_of(const web_request::fields& fields, std::string_view name) {
  const auto found = fields.find(name);
  return found != fields.end() ? found->second : "";
}

web_request request_from(const httplib::Request& raw) {
  web_request request{.method = raw.method == "HEAD" ? "GET" : raw.method,
                      .path = raw.path,
                      .parameters = {raw.params.begin(), raw.params.end()},
                      .body = raw.body,
                      .client = {raw.remote_addr, raw.remote_port},
                      .server = {raw.local_addr, raw.local_port}};
  for (const auto& [name, content] : raw.headers) {
    request.headers.emplace(ascii_lower(name), content);
  }
  return request;
}

/// A reply that breaks off has no last chunk, which is how the client can tell.
bool pour(const std::function<void(const text_sink&)>& stream, httplib::DataSink& sink) {
  constexpr std::size_t chunk_bytes = 64U << 10;
  std::string chunk;
  const auto flush = [&] {
    if (!chunk.empty() && !sink.write(chunk.data(), chunk.size())) {
      throw std::runtime_error{"the client has left"};
    }
    chunk.clear();
  };
  try {
    stream([&](std::string_view piece) {
      if (chunk.append(piece).size() >= chunk_bytes) {
        flush();
      }
    });
    flush();
  } catch (const std::exception& cause) {
    spdlog::warn("a reply broke off: {}", cause.what());
    return false;
  }
  sink.done();
  return true;
}

void send_reply(web_reply reply, httplib::Response& response) {
  response.status = reply.status;
  if (reply.status == 401) {
    response.set_header("WWW-Authenticate", "Bearer");
  }
  if (!reply.file_name.empty()) {
    response.set_header("Content-Disposition", fmt::format(R"(attachment; filename="{}")", reply.file_name));
  }
  if (!reply.stream) {
    response.set_content(reply.body, reply.type);
    return;
  }
  response.set_chunked_content_provider(
      reply.type, [stream = std::move(reply.stream)](std::size_t, httplib::DataSink& sink) {
        return pour(stream, sink);
      });
}

void route(httplib::Server& server, const web_site& site) {
  using verdict = httplib::Server::HandlerResponse;
  server.set_pre_routing_handler([&site](const httplib::Request& raw, httplib::Response& response) {
    // The library would cut any reply to the Range, under the status 200. Its request is not const itself.
    const_cast<httplib::Request&>(raw).ranges.clear();
    const web_request request = request_from(raw);
    std::optional<web_reply> refusal = site.screen ? site.screen(request) : std::nullopt;
    // The library would wait for the body of a POST that announces none.
    if (!refusal && site.screen && raw.method == "POST" && raw.has_header("Content-Length")) {
      return verdict::Unhandled;
    }
    send_reply(refusal ? *std::move(refusal) : site.answer(request), response);
    return verdict::Handled;
  });
  server.Post(".*", [&site](const httplib::Request& raw, httplib::Response& response) {
    send_reply(site.answer(request_from(raw)), response);
  });
}

}  // namespace

listen_address parse_address(const std::string& text, std::string_view flag) {
  const std::size_t colon = text.rfind(':');
  listen_address address{colon == std::string::npos ? "127.0.0.1" : text.substr(0, colon)};
  if (address.host.starts_with('[') && address.host.ends_with(']')) {
    address.host = address.host.substr(1, address.host.size() - 2);
  }
  const std::string_view digits = std::string_view{text}.substr(colon + 1);
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  if (error != std::errc{} || end != digits.end() || address.host.empty()) {
    throw input_error{{.code = "bad-usage",
                       .message = fmt::format("{} takes HOST:PORT, and got '{}'", flag, text),
                       .remedy = "write 127.0.0.1:8080, or 0.0.0.0:8080 for every interface"}};
  }
  address.port = port;
  return address;
}

bool is_loopback(const std::string& host) {
  in_addr v4{};
  in6_addr v6{};
  return ascii_lower(host) == "localhost" ||
         (inet_pton(AF_INET, host.c_str(), &v4) == 1 && ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET) ||
         (inet_pton(AF_INET6, host.c_str(), &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6));
}

std::string web_request::parameter(std::string_view name) const {
  return field_of(parameters, name);
}

std::string web_request::header(std::string_view name) const {
  return field_of(headers, name);
}

std::string web_request::required(std::string_view name) const {
  std::string given = parameter(name);
  if (given.empty()) {
    throw input_error{{.code = "bad-usage", .message = fmt::format("the parameter '{}' is missing", name)}};
  }
  return given;
}

std::uint64_t web_request::count(std::string_view name, std::uint64_t otherwise) const {
  const std::string text = parameter(name);
  const char* end = text.data() + text.size();
  std::uint64_t number = otherwise;
  if (const auto read = std::from_chars(text.data(), end, number);
      !text.empty() && (read.ec != std::errc{} || read.ptr != end)) {
    throw input_error{
        {.code = "bad-parameter", .message = fmt::format("'{}' takes a whole number from 0 up", name)}};
  }
  return number;
}

struct http_server::parts {
  parts(listen_address at, web_site served) : address{std::move(at)}, site{std::move(served)} {}

  listen_address address;
  web_site site;
  httplib::Server server;
  socket_t listener = INVALID_SOCKET;
  std::future<bool> serving;
};

http_server::http_server(listen_address address, web_site site, std::size_t threads)
    : parts_{std::make_unique<parts>(std::move(address), std::move(site))} {
  httplib::Server& server = parts_->server;
  server.new_task_queue = [threads] { return new request_pool{threads}; };
  server.set_keep_alive_max_count(1);
  server.set_keep_alive_timeout(time_to_speak.count());
  server.set_payload_max_length(largest_body);
  server.set_tcp_nodelay(true);
  // The library's own choice, SO_REUSEPORT, would let a second server share the port unnoticed.
  server.set_socket_options([this](socket_t listener) {
    const int yes = 1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    parts_->listener = listener;
  });
  server.set_default_headers({{"Content-Security-Policy",
                               "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action "
                               "'none'; frame-ancestors 'none'; "
                               "require-trusted-types-for 'script'"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"Referrer-Policy", "same-origin"},
                              {"Cache-Control", "no-store"}});
  route(server, parts_->site);

  listen_address& at = parts_->address;
  const int port = at.port == 0                            ? server.bind_to_any_port(at.host)
                   : server.bind_to_port(at.host, at.port) ? at.port
                                                           : -1;
  if (port < 0) {
    throw input_error{
        {.code = "cannot-listen",
         .message = fmt::format("cannot listen on {}: the port is taken or reserved, or this computer has no "
                                "such address",
                                address_text(at)),
         .remedy = "choose another port; 0 takes any that is free"}};
  }
  at.port = port;
  listen(parts_->listener, SOMAXCONN);  // The library's backlog of 5 drops connections from one page load.
  parts_->serving = std::async(std::launch::async, [&server] { return server.listen_after_bind(); });
}

http_server::~http_server() {
  // `stop` does nothing to a server that has not begun to accept.
  while (!parts_->server.is_running() &&
         parts_->serving.wait_for(std::chrono::milliseconds{1}) != std::future_status::ready) {
  }
  parts_->server.stop();
  parts_->serving.wait();
}

std::string http_server::url() const {
  return "http://" + address_text(parts_->address);
}

}  // namespace mkfan::serving
