#include "wire/nats/dial.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "wire/ports/names.hpp"

namespace mkfan {
namespace {

constexpr int socket_timeout_ms =
    2000;  // To connect, and for one write to a server that has stopped reading.
constexpr int reconnect_wait_ms = 250;
constexpr int ping_interval_ms = 2000;
constexpr int unanswered_pings = 3;
constexpr int most_replicas = 5;
/// NATS.c 3.4 leaves out a signature whose first byte is zero, so one sound login in 256 is refused.
/// Each try signs a new nonce. When it reconnects, the library itself tries again after one refusal.
constexpr int signed_login_tries = 4;

[[noreturn]] void refuse(std::string message, advice remedy) {
  throw input_error{
      diagnostic{.code = "bad-nats-option", .message = std::move(message), .remedy = std::move(remedy)}};
}

/// What NATS.c says of this thread's last failure, without the place in its source.
std::string last_error(natsStatus status) {
  const std::string detail = nats_GetLastError(nullptr) != nullptr ? nats_GetLastError(nullptr) : "";
  const auto start = detail.find("): ");
  return start == std::string::npos ? natsStatus_GetText(status) : detail.substr(start + 3);
}

void require_readable(const char* what, const std::string& path) {
  if (!path.empty() && ::access(path.c_str(), R_OK) != 0) {
    refuse(fmt::format("cannot read the NATS {} {}: {}", what, path, std::generic_category().message(errno)),
           "check its path and its permissions");
  }
}

/// NATS.c would take the carriage return for a part of the key, and speak only of bad base32.
void require_unix_lines(const std::string& credentials_file) {
  std::ifstream file{credentials_file};
  if (std::string line; std::getline(file, line) && line.ends_with('\r')) {
    refuse(fmt::format("the NATS credentials file {} has Windows line endings", credentials_file),
           "save it with LF line endings");
  }
}

bool wants_tls(const nats_options& options) {
  return !options.ca_file.empty() || !options.key_file.empty() ||
         options.url.find("tls://") != std::string::npos;
}

void validate(const nats_options& options) {
  if (!is_valid_name(options.name_space)) {
    refuse(fmt::format("'{}' is not a valid namespace", options.name_space),
           "use 1 to 64 letters, digits, '_' or '-'");
  }
  if (options.replicas < 0 || options.replicas > most_replicas) {
    refuse(fmt::format("a stream cannot have {} replicas", options.replicas), "use 1, 3 or 5");
  }
  if (options.certificate_file.empty() != options.key_file.empty()) {
    refuse("a client certificate and its key go together", advise("pair-nats-certificate"));
  }
  if (options.user.empty() && !options.password.empty()) {
    refuse("there is a NATS password but no user", advise("name-nats-user"));
  }
  require_readable("credentials file", options.credentials_file);
  require_unix_lines(options.credentials_file);
  require_readable("CA file", options.ca_file);
  require_readable("certificate", options.certificate_file);
  require_readable("key", options.key_file);
}

[[noreturn]] void refuse_url(const std::string& url) {
  refuse(fmt::format("'{}' is not a NATS URL", without_secrets(url)),
         "write nats://HOST:PORT or tls://HOST:PORT, with commas between several");
}

void set_servers(natsOptions* settings, const std::string& list) {
  auto urls = split(list, ',');
  std::vector<const char*> pointers;
  for (auto& url : urls) {
    url = std::string{trim(url)};
    const bool has_scheme = url.find("://") != std::string::npos;
    // NATS.c takes any scheme, and fills in a missing host with this machine.
    if (url.empty() || url.ends_with("://") ||
        (has_scheme && !url.starts_with("nats://") && !url.starts_with("tls://"))) {
      refuse_url(list);
    }
    pointers.push_back(url.c_str());
  }
  natsOptions_SetServers(settings, pointers.data(), static_cast<int>(pointers.size()));
}

void set_access(natsOptions* settings, const nats_options& options) {
  const auto require = [](natsStatus status, const std::string& what) {
    if (status != NATS_OK) {
      refuse(fmt::format("cannot use {}: {}", what, last_error(status)), "see docs/deploy.md, under Access");
    }
  };
  if (!options.credentials_file.empty()) {
    require(natsOptions_SetUserCredentialsFromFiles(settings, options.credentials_file.c_str(), nullptr),
            options.credentials_file);
  }
  if (!options.user.empty()) {
    require(natsOptions_SetUserInfo(settings, options.user.c_str(), options.password.c_str()),
            "the NATS user");
  }
  if (!options.token.empty()) {
    require(natsOptions_SetToken(settings, options.token.c_str()), "the NATS token");
  }
  if (wants_tls(options)) {
    require(natsOptions_SetSecure(settings, true), "TLS");
  }
  if (!options.ca_file.empty()) {
    require(natsOptions_LoadCATrustedCertificates(settings, options.ca_file.c_str()), options.ca_file);
  }
  if (!options.key_file.empty()) {
    require(natsOptions_LoadCertificatesChain(settings, options.certificate_file.c_str(),
                                              options.key_file.c_str()),
            options.certificate_file + " with " + options.key_file);
  }
}

void on_disconnected(natsConnection* connection, void* role) {
  if (natsConnection_IsReconnecting(connection)) {  // An orderly close is reported here too.
    spdlog::warn("lost the connection to NATS ({}); reconnecting", static_cast<const char*>(role));
  }
}

void on_reconnected(natsConnection*, void* role) {
  spdlog::info("reconnected to NATS ({})", static_cast<const char*>(role));
}

/// Leaves the subscription alone: NATS.c before 3.7 may pass one that is already destroyed.
void on_error(natsConnection*, natsSubscription*, natsStatus status, void* role) {
  spdlog::warn("NATS reports an error ({}): {}", static_cast<const char*>(role), natsStatus_GetText(status));
}

void set_behaviour(natsOptions* settings, const char* role) {
  natsOptions_SetName(settings, role);
  natsOptions_SetSendAsap(settings, true);  // Or each message of a request and reply waits for a timer.
  natsOptions_SetTimeout(settings, socket_timeout_ms);
  natsOptions_SetWriteDeadline(settings, socket_timeout_ms);
  natsOptions_SetPingInterval(settings, ping_interval_ms);
  natsOptions_SetMaxPingsOut(settings, unanswered_pings);
  natsOptions_SetMaxReconnect(settings, -1);
  natsOptions_SetReconnectWait(settings, reconnect_wait_ms);
  auto* closure = const_cast<char*>(role);
  natsOptions_SetDisconnectedCB(settings, on_disconnected, closure);
  natsOptions_SetReconnectedCB(settings, on_reconnected, closure);
  natsOptions_SetErrorHandler(settings, on_error, closure);
}

/// A server that waits for the client to begin with TLS says nothing, and then hangs up.
constexpr const char* tls_first_advice =
    "it may expect TLS before its greeting (handshake_first, or a router that goes by SNI), which mkfan "
    "cannot "
    "do: set handshake_first to \"auto\", or connect to NATS directly";

/// The library's own words are passed on only where they cannot quote the URL.
[[noreturn]] void report_failure(natsStatus status, const nats_options& options) {
  const std::string server = "NATS at " + without_secrets(options.url);
  switch (status) {
    case NATS_INVALID_ARG:
    case NATS_ADDRESS_MISSING:
      refuse_url(options.url);
    case NATS_CONNECTION_AUTH_FAILED:
    case NATS_NOT_PERMITTED:
      throw store_error{server + " refused access: " + options.word(advise("check-nats-access"))};
    case NATS_SECURE_CONNECTION_WANTED:
      throw store_error{server + " does not offer TLS, which the URL or the options ask for"};
    case NATS_SSL_ERROR:
      throw store_error{
          fmt::format("TLS with {} failed: {}; {}. mkfan sends no "
                      "SNI, so the server's default certificate must name this host",
                      server, last_error(status), options.word(advise("check-nats-tls")))};
    case NATS_ERR:
      throw store_error{fmt::format("cannot log in to {}: {}", server, last_error(status))};
    case NATS_NO_SERVER:
      throw store_unavailable{
          fmt::format("cannot reach {}: check the URL, and that the server is up", server)};
    case NATS_TIMEOUT:
      throw store_unavailable{
          fmt::format("cannot reach {}: no greeting came. If it is up, {}", server, tls_first_advice)};
    default:
      // In TLS 1.3, a server that dislikes the client's certificate looks like one that is shutting down.
      throw store_unavailable{fmt::format(
          "cannot reach {}: {}. {}. Or {}", server, ascii_lower(natsStatus_GetText(status)),
          wants_tls(options) ? options.word(advise("check-nats-certificate")) : "It may be shutting down",
          tls_first_advice)};
  }
}

connection_handle log_in(natsOptions* settings, const nats_options& options) {
  for (int tries_left = options.credentials_file.empty() ? 1 : signed_login_tries;;) {
    natsConnection* connection = nullptr;
    const natsStatus status = natsConnection_Connect(&connection, settings);
    if (status == NATS_OK) {
      return connection_handle{connection};
    }
    if (status != NATS_CONNECTION_AUTH_FAILED || --tries_left == 0) {
      report_failure(status, options);
    }
  }
}

}  // namespace

connection_handle dial(const nats_options& options, const char* role) {
  validate(options);
  natsOptions* made = nullptr;
  if (const natsStatus status = natsOptions_Create(&made); status != NATS_OK) {
    throw store_error{"cannot start the NATS client: " + last_error(status)};
  }
  const nats_handle<natsOptions, natsOptions_Destroy> settings{made};
  set_servers(made, options.url);
  set_access(made, options);
  set_behaviour(made, role);
  return log_in(made, options);
}

}  // namespace mkfan
