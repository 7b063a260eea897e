#pragma once

#include <cstdio>
#include <exception>
#include <string_view>

#include "base/display.hpp"
#include "frontends/terminal/envelope.hpp"
#include "frontends/terminal/text_table.hpp"
#include "runtime/value/list.hpp"

namespace mkfan {

/// Whoever was reading the output has gone.
struct closed_pipe : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "the output was closed"; }
};

/// Standard output or standard error. Any thread may write; one `write` is never split by another.
class output_stream {
public:
  enum class on_failure { raise, ignore };

  /// Does not own `file`. A failed write raises `closed_pipe` or `std::system_error`, if it raises.
  output_stream(std::FILE* file, on_failure policy) : file_{file}, policy_{policy} {}

  /// Writes `text` as it is: pass what users or models wrote through `printable` first.
  void write(std::string_view text);
  void flush();

  /// A pipe that has lost its reader.
  [[nodiscard]] bool is_abandoned() const;
  [[nodiscard]] bool is_terminal() const;
  /// A terminal that understands escape sequences.
  [[nodiscard]] bool is_interactive() const;
  /// The terminal's columns at this moment; 0 for a pipe or a file.
  [[nodiscard]] std::size_t width() const;
  /// The same for its lines.
  [[nodiscard]] std::size_t height() const;

  palette paint;

private:
  void check(bool succeeded) const;

  std::FILE* file_;
  on_failure policy_;
};

/// Where a command prints: results to `out`, everything else to `err`.
class terminal {
public:
  terminal(std::FILE* out_file, std::FILE* err_file);

  /// Takes the values of --format, --color and --events.
  void configure(std::string_view format, std::string_view color, bool events = false);
  /// Whether results are to be printed as JSON.
  [[nodiscard]] bool json() const { return json_; }
  /// Whether a program reads `err`, and is to get events there in place of text.
  [[nodiscard]] bool events() const { return events_; }

  /// Streams one document to `out`: indented on a terminal, and otherwise on one line.
  void print_json(const value& content, chunk_source& chunks = no_chunks());
  /// The envelope in JSON. In text only its diagnostics: the command prints its items in its own way.
  void print(const envelope& report);
  void print(const text_table& table) { out.write(table.render(out.width(), out.paint)); }
  /// Writes a finding to `err`, whatever the format.
  void report(const diagnostic& finding);
  /// Writes one line of JSON to `err`, if events were asked for.
  void emit(std::string_view event, value_map fields);

  output_stream out;
  output_stream err;

private:
  bool json_ = false;
  bool events_ = false;
};

}  // namespace mkfan
