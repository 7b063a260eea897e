#include "workers/http/transfer.hpp"

#include <fmt/format.h>
#include <netinet/in.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <utility>

#include "base/assert.hpp"
#include "base/os/variable.hpp"
#include "workers/http/proxy.hpp"
#include "workers/http/redaction.hpp"

namespace mkfan {
namespace {

constexpr long connect_timeout_ms = 15'000;
constexpr long upload_buffer_bytes = 16 << 10;  // The least that libcurl allows.
constexpr std::size_t kept_buffer_bytes = 16 << 10;
constexpr std::size_t max_header_bytes = 256 << 10;

int close_socket(void* poller, curl_socket_t fd) {
  return static_cast<socket_poller*>(poller)->close(fd);
}

bool is_misconfiguration(CURLcode outcome) {
  return outcome == CURLE_UNSUPPORTED_PROTOCOL || outcome == CURLE_URL_MALFORMAT ||
         outcome == CURLE_PEER_FAILED_VERIFICATION || outcome == CURLE_SSL_CACERT_BADFILE;
}

/// Keeps the memory for the next reply, unless one large reply would pin it.
void recycle(std::string& buffer) {
  buffer.clear();
  if (buffer.capacity() > kept_buffer_bytes) {
    buffer.shrink_to_fit();
  }
}

}  // namespace

http_transfer::http_transfer(const http_endpoint& endpoint, socket_poller& poller, CURLSH* caches)
    : endpoint_{endpoint}, poller_{poller}, proxy_variable_{proxy_variable(endpoint.url)} {
  MKFAN_ASSERT(handle_ != nullptr);
  configure_connection(caches);
  configure_exchange();
  set_headers({});
}

void http_transfer::configure_connection(CURLSH* caches) {
  CURL* easy = handle();
  // libcurl would parse the URL and search the environment anew for each request. The text is for its errors.
  curl_easy_setopt(easy, CURLOPT_URL, endpoint_.url.c_str());
  if (curl_url_set(url_.get(), CURLUPART_URL, endpoint_.url.c_str(), 0) == CURLUE_OK) {
    curl_easy_setopt(easy, CURLOPT_CURLU, url_.get());
  }
  if (proxy_variable_.empty()) {
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
  }
  curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(easy, CURLOPT_SHARE, caches);
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);  // A deadline does not wait for a stuck name lookup.
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, connect_timeout_ms);
  curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);  // A model can be silent for longer than a NAT waits.
  curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
  curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, this);
  curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, close_socket);
  curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, &poller_);
  // Learn whether the first connection speaks HTTP/2 before opening one for every request.
  curl_easy_setopt(easy, CURLOPT_PIPEWAIT, endpoint_.url.starts_with("https:") ? 1L : 0L);
  // With a folder of authorities set, libcurl parses the whole bundle again for every connection.
  curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
  if (!endpoint_.ca_file.empty()) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, endpoint_.ca_file.c_str());
  }
}

void http_transfer::configure_exchange() {
  CURL* easy = handle();
  curl_easy_setopt(easy, CURLOPT_PRIVATE, this);
  curl_easy_setopt(easy, CURLOPT_USERAGENT, "mkfan");  // Unless a header names another.
  curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING,
                   "");  // Some gateways compress whether or not they are asked.
  curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, error_.data());
  curl_easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE, upload_buffer_bytes);
  curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_ready_to_send);
  curl_easy_setopt(easy, CURLOPT_PREREQDATA, this);
  curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(easy, CURLOPT_HEADERDATA, this);
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, this);
}

void http_transfer::set_headers(const std::vector<std::string>& extra) {
  // An empty `Expect` stops libcurl from waiting for permission to send a large body.
  const std::vector<std::string> always{"Content-Type: " + endpoint_.content_type, "Expect:"};
  curl_slist* list = nullptr;
  for (const std::vector<std::string>* lines : {&always, &endpoint_.headers, &extra}) {
    for (const std::string& line : *lines) {
      list = curl_slist_append(list, line.c_str());
    }
  }
  curl_easy_setopt(handle(), CURLOPT_HTTPHEADER, list);
  headers_.reset(list);
}

http_transfer& http_transfer::owner_of(CURL* handle) {
  void* owner = nullptr;
  curl_easy_getinfo(handle, CURLINFO_PRIVATE, &owner);
  return *static_cast<http_transfer*>(owner);
}

void http_transfer::begin(http_request request) {
  if (request.headers != request_.headers) {
    set_headers(request.headers);
  }
  request_ = std::move(request);
  peer_port_ = 0;
  error_.front() = '\0';
  sent_ = false;
  out_of_descriptors_ = false;
  curl_easy_setopt(handle(), CURLOPT_TIMEOUT_MS, std::clamp<long>(request_.deadline.count(), 1, INT_MAX));
  curl_easy_setopt(handle(), CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
  curl_easy_setopt(handle(), CURLOPT_POSTFIELDS, request_.body.data());
}

int http_transfer::status() const {
  long status = 0;
  curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

void http_transfer::finish(CURLcode outcome) {
  reply_.status = status();
  reply_.proxy = met_proxy(outcome) ? "the proxy in " + proxy_variable_ : "";
  if (outcome != CURLE_OK) {
    explain(outcome);
  }
  std::string{}.swap(request_.body);
  std::exchange(request_.done, nullptr)(reply_);
  reply_.failure = http_failure::none;
  reply_.cause.clear();
  recycle(reply_.headers);
  recycle(reply_.body);
}

void http_transfer::explain(CURLcode outcome) {
  reply_.cause = error_.front() != '\0' ? error_.data() : curl_easy_strerror(outcome);
  if (is_misconfiguration(outcome)) {
    reply_.failure = http_failure::misconfigured;
    if (outcome == CURLE_PEER_FAILED_VERIFICATION) {
      reply_.cause += "; to trust a private authority, name its certificate in SSL_CERT_FILE";
    }
  } else if (!sent_) {
    reply_.failure = http_failure::unreachable;
    if (out_of_descriptors_) {
      reply_.cause =
          "no file descriptor is left for a connection; raise `ulimit -n`, or lower the concurrency";
    } else if (!reply_.proxy.empty()) {
      blame_proxy();
    }
  } else if (outcome == CURLE_OPERATION_TIMEDOUT) {
    reply_.failure = http_failure::deadline;
    reply_.cause =
        fmt::format("no reply within {:g} s", std::chrono::duration<double>{request_.deadline}.count());
  } else if (reply_.failure == http_failure::too_large) {
    reply_.cause = fmt::format("the reply is larger than {} bytes", endpoint_.max_reply_bytes);
  } else {
    reply_.failure = http_failure::lost;
    if (outcome == CURLE_ABORTED_BY_CALLBACK || outcome == CURLE_GOT_NOTHING) {
      reply_.cause = "the connection was closed before a reply";
    }
  }
}

/// A proxy's answer to CONNECT, or 0.
long http_transfer::tunnel_status() const {
  long status = 0;
  curl_easy_getinfo(handle(), CURLINFO_HTTP_CONNECTCODE, &status);
  return status;
}

/// libcurl tells whether it used a proxy only from 8.7 on, so this goes by the signs of one.
bool http_transfer::met_proxy(CURLcode outcome) const {
  return !proxy_variable_.empty() &&
         (outcome == CURLE_COULDNT_RESOLVE_PROXY || outcome == CURLE_PROXY || tunnel_status() != 0 ||
          std::string_view{error_.data()}.starts_with("Unsupported proxy") ||
          (peer_port_ != 0 && peer_port_ != port_of(endpoint_.url)));
}

void http_transfer::blame_proxy() {
  const long status = tunnel_status();
  if (status == 407) {
    reply_.failure = http_failure::misconfigured;
    reply_.cause = "HTTP 407: " + proxy_wants_password(reply_.proxy);
    return;
  }
  scrub_key(reply_.cause, process_variable(proxy_variable_));  // libcurl quotes a bad one, password and all.
  reply_.cause =
      fmt::format("cannot reach {} through {}: {}; check that proxy, or list the host in no_proxy",
                  host_of(endpoint_.url), reply_.proxy,
                  status >= 300 ? fmt::format("it refused CONNECT with HTTP {}", status) : reply_.cause);
}

curl_socket_t http_transfer::open_socket(void* self, curlsocktype, curl_sockaddr* address) {
  auto& transfer = *static_cast<http_transfer*>(self);
  if (address->family == AF_INET || address->family == AF_INET6) {  // Both have the port in one place.
    transfer.peer_port_ = ntohs(reinterpret_cast<const sockaddr_in*>(&address->addr)->sin_port);
  }
  const int fd = transfer.poller_.open(address->family, address->socktype, address->protocol);
  transfer.out_of_descriptors_ = fd < 0 && (errno == EMFILE || errno == ENFILE);
  return fd;
}

// When a reused connection dies in silence, libcurl sends the request again by itself. The first may
// have been served, and billed, so that choice is left to the caller.
int http_transfer::on_ready_to_send(void* self, char*, char*, int port, int) {
  auto& transfer = *static_cast<http_transfer*>(self);
  transfer.peer_port_ = port;
  const bool repeat = std::exchange(transfer.sent_, true);
  return repeat ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

std::size_t http_transfer::on_header(char* data, std::size_t, std::size_t size, void* self) {
  std::string& headers = static_cast<http_transfer*>(self)->reply_.headers;
  const std::string_view line{data, size};
  if (line.starts_with("HTTP/")) {  // What came before was a proxy's, or an interim reply's.
    headers.clear();
    return size;
  }
  const std::size_t start = headers.size();
  headers += line;
  for (std::size_t i = start; i < headers.size() && headers[i] != ':'; ++i) {
    if (headers[i] >= 'A' && headers[i] <= 'Z') {
      headers[i] += 'a' - 'A';
    }
  }
  return headers.size() <= max_header_bytes ? size : CURL_WRITEFUNC_ERROR;
}

std::size_t http_transfer::on_body(char* data, std::size_t, std::size_t size, void* self) {
  auto& transfer = *static_cast<http_transfer*>(self);
  if (transfer.sink_ && transfer.status() / 100 == 2) {
    return transfer.sink_({data, size}) ? size : CURL_WRITEFUNC_ERROR;
  }
  if (transfer.reply_.body.size() + size > transfer.endpoint_.max_reply_bytes) {
    transfer.reply_.failure = http_failure::too_large;
    return CURL_WRITEFUNC_ERROR;
  }
  transfer.reply_.body.append(data, size);
  return size;
}

}  // namespace mkfan
