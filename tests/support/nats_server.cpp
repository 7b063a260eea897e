#include "tests/support/nats_server.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <sstream>
#include <thread>
#include <utility>

namespace mkfan {
namespace {

/// A port that stays ours while its server is down. It is bound but never listened on, which keeps it
/// from other tests and from outgoing connections, yet lets a server with SO_REUSEADDR take it.
int reserve_port() {
  const int holder = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int yes = 1;
  ::setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (::bind(holder, generic, size) != 0 || ::getsockname(holder, generic, &size) != 0) {
    throw std::system_error{errno, std::generic_category(), "reserve a port"};
  }
  return ntohs(address.sin_port);
}

const char* server_program() {
  const char* chosen = std::getenv("NATS_SERVER");
  return chosen != nullptr ? chosen : MKFAN_NATS_SERVER;
}

std::string text_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream{path}.rdbuf();
  return text.str();
}

}  // namespace

nats_server::nats_server(const std::string& config, bool with_jetstream) : port_{reserve_port()} {
  const auto jetstream =
      with_jetstream ? fmt::format("jetstream {{ store_dir: \"{}\" }}", folder_.path()) : "";
  std::ofstream{folder_ / "server.conf"} << fmt::format("listen: 127.0.0.1:{}\nlog_file: \"{}\"\n{}\n{}\n",
                                                        port_, folder_ / "server.log", jetstream, config);
  start();
}

nats_server::~nats_server() {
  kill();
}

void nats_server::start() {
  const std::string config = folder_ / "server.conf";
  const std::string log = folder_ / "server.log";
  std::filesystem::remove(log);
  const char* program = server_program();
  process_ = ::fork();
  if (process_ == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::execl(program, "nats-server", "-c", config.c_str(), nullptr);
    ::_exit(127);
  }
  while (text_of(log).find("Server is ready") == std::string::npos) {
    if (process_ < 0 || ::waitpid(process_, nullptr, WNOHANG) != 0) {
      process_ = 0;
      throw std::runtime_error{fmt::format("{} did not start:\n{}", program, text_of(log))};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
}

void nats_server::stop() {
  end(SIGTERM);
}

void nats_server::kill() {
  end(SIGKILL);
}

void nats_server::freeze() const {
  ::kill(process_, SIGSTOP);
  ::waitpid(process_, nullptr, WUNTRACED);
}

void nats_server::thaw() const {
  ::kill(process_, SIGCONT);
}

void nats_server::end(int signal) {
  if (const pid_t process = std::exchange(process_, 0); process > 0) {
    ::kill(process, signal);
    ::waitpid(process, nullptr, 0);
  }
}

nats_cluster::nats_cluster() {
  const std::array routes{reserve_port(), reserve_port(), reserve_port()};
  for (std::size_t i = 0; i < servers_.size(); ++i) {
    servers_.at(i) = std::make_unique<nats_server>(fmt::format(
        "server_name: n{}\ncluster {{ name: test, listen: 127.0.0.1:{}, routes: [\"nats://127.0.0.1:{}\"] }}",
        i, routes.at(i), fmt::join(routes, "\", \"nats://127.0.0.1:")));
  }
}

std::string nats_cluster::url() const {
  return servers_[0]->url() + "," + servers_[1]->url() + "," + servers_[2]->url();
}

}  // namespace mkfan
