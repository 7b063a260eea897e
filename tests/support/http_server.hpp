#pragma once

#include <httplib.h>

#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace mkfan {

/// A server on 127.0.0.1 that answers every POST, GET and DELETE with a function, and keeps the requests.
class http_server {
public:
  struct options {
    std::size_t threads = 4;  ///< One open connection takes one.
    std::string certificate;  ///< For TLS, the path of its `.pem` and `.key` files without the suffix.
  };

  explicit http_server(httplib::Server::Handler answer) : http_server{std::move(answer), options{}} {}
  http_server(httplib::Server::Handler answer, const options& chosen)
      : server_{chosen.certificate.empty()
                    ? std::make_unique<httplib::Server>()
                    : std::make_unique<httplib::SSLServer>((chosen.certificate + ".pem").c_str(),
                                                           (chosen.certificate + ".key").c_str())} {
    server_->new_task_queue = [count = chosen.threads] { return new httplib::ThreadPool{count}; };
    server_->set_keep_alive_max_count(1000).set_keep_alive_timeout(600).set_tcp_nodelay(true);
    server_->set_socket_options([this](socket_t listener) { listener_ = listener; });
    const httplib::Server::Handler serve = [this, answer = std::move(answer)](const auto& request,
                                                                              auto& response) {
      keep(request);
      answer(request, response);
    };
    server_->Post(".*", serve).Get(".*", serve).Delete(".*", serve);
    const int port = server_->bind_to_any_port("127.0.0.1");
    ::listen(listener_, SOMAXCONN);  // The library's own backlog is 5.
    url_ = (chosen.certificate.empty() ? "http://127.0.0.1:" : "https://127.0.0.1:") + std::to_string(port);
    thread_ = std::thread{[this] { server_->listen_after_bind(); }};
    while (!server_->is_running()) {
      std::this_thread::yield();
    }
  }
  /// Waits for its clients to hang up, so destroy them first.
  ~http_server() {
    server_->stop();
    thread_.join();
  }

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] std::vector<httplib::Request> requests() const {
    const std::lock_guard lock{mutex_};
    return requests_;
  }

private:
  void keep(const httplib::Request& request) {
    const std::lock_guard lock{mutex_};
    requests_.push_back(request);
  }

  std::unique_ptr<httplib::Server> server_;
  socket_t listener_ = -1;
  std::string url_;
  std::thread thread_;
  mutable std::mutex mutex_;
  std::vector<httplib::Request> requests_;
};

}  // namespace mkfan
