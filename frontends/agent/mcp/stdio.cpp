#include "frontends/agent/mcp/stdio.hpp"

#include <poll.h>
#include <unistd.h>

#include "base/limits.hpp"
#include "base/os/clock.hpp"
#include "frontends/agent/mcp/catalog.hpp"
#include "frontends/terminal/follow_run.hpp"
#include "frontends/terminal/interrupts.hpp"

namespace mkfan::mcp {
namespace {

constexpr std::size_t most_message_bytes = 2 * limits::document_bytes;
constexpr int signal_check_ms = 200;
/// A script may write its requests and close the pipe at once.
constexpr std::chrono::seconds time_to_answer{2};

/// Cuts the input into lines, holding no more than one message.
class line_splitter {
public:
  explicit line_splitter(server& target) : target_{target} {}

  void add(std::string_view bytes) {
    for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;
         bytes.remove_prefix(end + 1)) {
      keep(bytes.substr(0, end));
      end_line();
    }
    keep(bytes);
  }

  void end_line() {
    line_.size() > most_message_bytes ? target_.refuse_long_line(most_message_bytes) : target_.receive(line_);
    line_.clear();
  }

private:
  void keep(std::string_view bytes) {
    if (line_.size() <= most_message_bytes) {
      line_ += bytes;
    }
  }

  server& target_;
  std::string line_;
};

void read_requests(server& target) {
  line_splitter lines{target};
  std::string buffer(64U << 10, '\0');
  while (!interrupts::came()) {
    if (pollfd input{.fd = STDIN_FILENO, .events = POLLIN}; poll(&input, 1, signal_check_ms) <= 0) {
      continue;
    }
    const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
    if (count > 0) {
      lines.add({buffer.data(), static_cast<std::size_t>(count)});
    } else if (count == 0 || errno != EAGAIN) {
      lines.end_line();
      return;
    }
  }
}

}  // namespace

void serve_stdio(const server_options& options, terminal& term) {
  const interrupts signals;
  run_tools tools{options, warnings_on(term)};
  server serving{tool_catalog(), [&tools](const tool_use& asked) { return tools.use(asked); }, term.out};
  read_requests(serving);
  tools.close();
  const instant deadline = clock_now() + time_to_answer;
  while (!serving.is_idle() && !interrupts::came() && clock_now() < deadline) {
    interrupts::wait(std::chrono::milliseconds{10});
  }
}

}  // namespace mkfan::mcp
