#pragma once

#include <curl/curl.h>

#include <array>
#include <functional>
#include <memory>

#include "workers/http/message.hpp"
#include "workers/http/poller.hpp"

namespace mkfan {

/// One libcurl easy handle, set up once and used for one request after another.
class http_transfer {
public:
  /// All three must outlive the transfer. `caches` may be null.
  http_transfer(const http_endpoint& endpoint, socket_poller& poller, CURLSH* caches);
  http_transfer(const http_transfer&) = delete;
  http_transfer& operator=(const http_transfer&) = delete;

  [[nodiscard]] static http_transfer& owner_of(CURL* handle);
  [[nodiscard]] CURL* handle() const { return handle_.get(); }

  void begin(http_request request);
  /// From now on the body of a 2xx reply goes to `sink`, whatever its size. False from it ends the request.
  void divert(std::function<bool(std::string_view)> sink) { sink_ = std::move(sink); }
  /// Hands the outcome to the request's handler.
  void finish(CURLcode outcome);

private:
  void configure_connection(CURLSH* caches);
  void configure_exchange();
  void set_headers(const std::vector<std::string>& extra);
  void explain(CURLcode outcome);
  [[nodiscard]] int status() const;
  [[nodiscard]] long tunnel_status() const;
  [[nodiscard]] bool met_proxy(CURLcode outcome) const;
  void blame_proxy();

  static curl_socket_t open_socket(void* self, curlsocktype, curl_sockaddr* address);
  static int on_ready_to_send(void* self, char*, char*, int port, int);
  static std::size_t on_header(char* data, std::size_t, std::size_t size, void* self);
  static std::size_t on_body(char* data, std::size_t, std::size_t size, void* self);

  const http_endpoint& endpoint_;
  socket_poller& poller_;
  const std::string proxy_variable_;
  http_request request_;
  http_reply reply_;
  std::function<bool(std::string_view)> sink_;
  int peer_port_ = 0;  ///< That of the connection, which may be to a proxy.
  bool sent_ = false;
  bool out_of_descriptors_ = false;
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url_{curl_url(), curl_url_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace mkfan
