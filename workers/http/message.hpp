#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.hpp"

namespace mkfan {

/// What all the requests of one client have in common.
struct http_endpoint {
  std::string url;
  std::vector<std::string> headers;  ///< As `Name: value`.
  std::size_t max_reply_bytes = limits::reply_bytes;
  std::string ca_file;  ///< The authorities to trust. Empty for the system's.
  std::string content_type = "application/json";
};

enum class http_failure {
  none,
  unreachable,  ///< The request was not sent.
  lost,         ///< The request may have been served, but no whole reply came.
  deadline,
  too_large,
  misconfigured,  ///< No request can succeed: a malformed URL, an untrusted certificate, a proxy's 407.
};

struct http_reply {
  http_failure failure = http_failure::none;
  std::string cause;  ///< Of the failure, in one line.
  int status = 0;
  std::string headers;  ///< Lines of `name: value`, with the names in lower case.
  std::string body;
  std::string proxy;  ///< As in "the proxy in http_proxy", if it may be one that answered or failed.

  /// The value of a header, or nothing. @pre `name` is in lower case.
  [[nodiscard]] std::string_view header(std::string_view name) const;
};

struct http_request {
  std::string body;
  std::chrono::milliseconds deadline{0};  ///< For the whole exchange.
  std::vector<std::string> headers;       ///< Besides the endpoint's.
  /// Called once, on the client's thread, so it must not block. The reply lives only until it returns.
  std::function<void(const http_reply&)> done;
};

/// `usual` without the headers that `own` names too, and then `own`. Each is `Name: value`.
[[nodiscard]] std::vector<std::string> overlaid(std::vector<std::string> usual,
                                                const std::vector<std::string>& own);

/// The host of `url` in lower case, or nothing when it is not an http or https URL.
[[nodiscard]] std::string host_of(const std::string& url);

/// The port of `url`, which may be its scheme's; 0 when it is not a URL.
[[nodiscard]] int port_of(const std::string& url);

/// Whether both are http or https URLs of one scheme, host and port.
[[nodiscard]] bool is_same_origin(const std::string& url, const std::string& other);

/// `text` as one segment of a path, or as a value in a query.
[[nodiscard]] std::string url_escaped(const std::string& text);

/// `url` without its user, password and query, any of which may be a secret: the only form to print.
[[nodiscard]] std::string public_url(const std::string& url);

}  // namespace mkfan
