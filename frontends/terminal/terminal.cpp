#include "frontends/terminal/terminal.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr std::size_t usual_width = 80;
constexpr std::size_t usual_height = 24;

std::string_view environment(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? text : "";
}

}  // namespace

void output_stream::write(std::string_view text) {
  check(std::fwrite(text.data(), 1, text.size(), file_) == text.size());
}

void output_stream::flush() {
  check(std::fflush(file_) == 0);
}

void output_stream::check(bool succeeded) const {
  if (succeeded || policy_ == on_failure::ignore) {
    return;
  }
  if (errno == EPIPE) {
    throw closed_pipe{};
  }
  throw std::system_error{errno, std::generic_category(), "cannot write to standard output"};
}

bool output_stream::is_abandoned() const {
  pollfd pipe{.fd = fileno(file_)};
  return poll(&pipe, 1, 0) > 0 && (pipe.revents & POLLERR) != 0;
}

bool output_stream::is_terminal() const {
  return isatty(fileno(file_)) == 1;
}

bool output_stream::is_interactive() const {
  return is_terminal() && environment("TERM") != "dumb";
}

std::size_t output_stream::width() const {
  winsize size{};
  if (ioctl(fileno(file_), TIOCGWINSZ, &size) != 0) {
    return 0;
  }
  return size.ws_col != 0 ? size.ws_col : usual_width;
}

std::size_t output_stream::height() const {
  winsize size{};
  if (ioctl(fileno(file_), TIOCGWINSZ, &size) != 0) {
    return 0;
  }
  return size.ws_row != 0 ? size.ws_row : usual_height;
}

// A run must not stop because nobody reads its progress.
terminal::terminal(std::FILE* out_file, std::FILE* err_file)
    : out{out_file, output_stream::on_failure::raise}, err{err_file, output_stream::on_failure::ignore} {}

void terminal::configure(std::string_view format, std::string_view color, bool events) {
  events_ = events;
  json_ = format == "json" || (format == "auto" && !out.is_terminal());
  for (output_stream* stream : {&out, &err}) {
    stream->paint.enabled =
        color == "always" || (color == "auto" && stream->is_interactive() && environment("NO_COLOR").empty());
  }
}

void terminal::print_json(const value& content, chunk_source& chunks) {
  if (out.is_terminal()) {
    stream_json(content, chunks, 2, [&](std::string_view piece) { out.write(printable(piece)); });
  } else {
    stream_json(content, chunks, 0, [&](std::string_view piece) { out.write(piece); });
  }
  out.write("\n");
  out.flush();
}

void terminal::print(const envelope& report) {
  // With the JSON going into a pipe, the person at the terminal would not otherwise learn what is wrong.
  if (!json_ || events_ || (err.is_terminal() && !out.is_terminal())) {
    out.flush();
    for (const diagnostic& finding : report.diagnostics) {
      this->report(finding);
    }
  }
  if (json_) {
    print_json(to_value(report));
  }
}

void terminal::report(const diagnostic& finding) {
  events_ ? emit("finding", to_value(finding).entries()) : err.write(render(finding, err.paint));
}

void terminal::emit(std::string_view event, value_map fields) {
  if (events_) {
    fields.set("event", event);
    err.write(to_json(std::move(fields)) + "\n");
  }
}

}  // namespace mkfan
