#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/socket_owner.hpp"

namespace mkfan::serving {

inline constexpr std::size_t largest_body = std::size_t{64} << 20;

struct listen_address {
  std::string host;  ///< An IPv6 address has no brackets.
  int port = 0;      ///< 0 for any that is free.
};

/// Reads `HOST:PORT`, `[IPv6]:PORT`, or a port alone, which is on loopback.
/// @throws input_error, naming `flag`.
[[nodiscard]] listen_address parse_address(const std::string& text, std::string_view flag);
/// `localhost`, or a loopback address in numbers. No name is looked up.
[[nodiscard]] bool is_loopback(const std::string& host);

struct web_request {
  using fields = std::map<std::string, std::string, std::less<>>;

  std::string method;  ///< HEAD comes as GET.
  std::string path;
  fields parameters;
  fields headers;  ///< With names in lower case.
  std::string_view body;
  tcp_end client;
  tcp_end server;

  /// Each gives empty text for what is absent.
  [[nodiscard]] std::string parameter(std::string_view name) const;
  [[nodiscard]] std::string header(std::string_view name) const;
  /// Each throws `input_error` for a parameter that is missing, or is no whole number.
  [[nodiscard]] std::string required(std::string_view name) const;
  [[nodiscard]] std::uint64_t count(std::string_view name, std::uint64_t otherwise) const;
};

using text_sink = std::function<void(std::string_view)>;

struct web_reply {
  int status = 200;
  std::string type = "text/plain; charset=utf-8";
  std::string body;
  std::function<void(const text_sink&)> stream;  ///< In place of a body that is too large to hold.
  std::string file_name;  ///< To save it under. It has no quote, backslash or line break.
};

/// Both run on many threads at once, and must not throw.
struct web_site {
  std::function<web_reply(const web_request&)> answer;
  /// Sees a request before its body is read. A reply turns it away.
  std::function<std::optional<web_reply>(const web_request&)> screen;
};

/// Serves for as long as it lives. Each connection carries one request, so a page that is merely open holds
/// no thread.
class http_server {
public:
  /// @throws input_error when it cannot listen there.
  http_server(listen_address address, web_site site, std::size_t threads);
  ~http_server();

  /// `http://127.0.0.1:8080`, with the port that it got.
  [[nodiscard]] std::string url() const;

private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

}  // namespace mkfan::serving
