#pragma once

#include <string>

#include "client/inspect/progress.hpp"
#include "frontends/terminal/terminal.hpp"

namespace mkfan {

/// The report in at most `width` columns. What matters least is left out first.
[[nodiscard]] std::string progress_line(const run_progress& report, std::size_t width, palette paint);

/// Keeps a `progress_line` on the last line of a terminal, and writes nothing to a pipe or a file.
/// For one thread at a time.
class progress_bar {
public:
  explicit progress_bar(output_stream& stream) : stream_{stream} {}
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar() { clear(); }  // NOLINT(bugprone-exception-escape): standard error ignores failures.

  void update(const run_progress& report);
  /// Call it before printing anything else; the next `update` draws the bar again. Logs need not.
  void clear();

private:
  output_stream& stream_;
  bool drawn_ = false;
};

}  // namespace mkfan
