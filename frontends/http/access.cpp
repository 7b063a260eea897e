#include "frontends/http/access.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "frontends/http/replies.hpp"

namespace mkfan::serving {
namespace {

std::string without_port(const std::string& host) {
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
}

/// Compares digests, so that the time taken says nothing of the token.
bool bears(const web_request& request, const std::string& token) {
  constexpr std::string_view scheme = "bearer ";
  const std::string given = request.header("authorization");
  return ascii_lower(given).starts_with(scheme) && sha256(given.substr(scheme.size())) == sha256(token);
}

std::optional<web_reply> screen_body(const web_request& request) {
  if (request.headers.contains("transfer-encoding") || request.headers.contains("content-encoding")) {
    return refusal(411, "bad-body", "a body must be plain, and of known length", "send Content-Length");
  }
  const std::uint64_t length = std::strtoull(request.header("content-length").c_str(), nullptr, 10);
  if (length > largest_body) {
    return refusal(413, "bad-body", fmt::format("the body is larger than {} MiB", largest_body >> 20),
                   "use `mkfan run` or `mkfan submit` with --input");
  }
  if (length > 0 && !ascii_lower(request.header("content-type")).starts_with("application/json")) {
    return refusal(415, "bad-body", "a body must be JSON", "send Content-Type: application/json");
  }
  return std::nullopt;
}

}  // namespace

std::optional<web_reply> screen_request(const web_request& request, const std::string& token) {
  const std::string host = request.header("host");
  // Another site can point its own name at 127.0.0.1, and a browser then lets it read the replies.
  if (token.empty() && !is_loopback(without_port(host))) {
    return refusal(403, "foreign-host", fmt::format("the Host '{}' is not this computer", host),
                   fmt::format("use 127.0.0.1 or localhost, or give the server {}", token_variable));
  }
  const std::string origin = request.header("origin");
  if (!origin.empty() && origin != "http://" + host && origin != "https://" + host) {
    return refusal(403, "foreign-origin", fmt::format("pages of '{}' may not use this server", origin),
                   "a proxy must pass the Host header on unchanged");
  }
  const bool is_for_monitors =
      request.path == "/healthz" || request.path == "/readyz" || request.path == "/metrics";
  if (token.empty() && !is_for_monitors && socket_owner(request.client, request.server) != geteuid()) {
    return refusal(
        403, "other-user",
        "only the user who started this server gets in, and this connection is not known to be theirs",
        fmt::format("to let others in, or a proxy, give the server {}", token_variable));
  }
  const bool is_private = request.path.starts_with("/api/") || request.path == "/metrics";
  if (is_private && !token.empty() && !bears(request, token)) {
    return refusal(401, "token-needed", "the token is missing or wrong",
                   fmt::format("send `Authorization: Bearer TOKEN` with the server's {}", token_variable));
  }
  return screen_body(request);
}

}  // namespace mkfan::serving
